/* Usage: dungeon SCENARIO CONFIG_JSON
 * Content, assets, rules and keys, through the C header. */

#include "checks.h"

int main(int argument_count, char **arguments) {
  CHECK(argument_count == 3);
  OutriggerHost *host = outrigger_start(arguments[2]);
  CHECK(host);
  UNTIL(host, shows(host, "\"ready\":true"));
  MENTIONS(outrigger_snapshot(host), "\"patchedBy\":[\"smith\"]");

  char key[256];
  MENTIONS(outrigger_snapshot(host), "\"pack/");
  CHECK(sscanf(strstr(outrigger_snapshot(host), "\"pack/"), "\"%255[^\"]", key) == 1);
  size_t length;
  const uint8_t *asset = outrigger_asset(host, key, &length);
  CHECK(asset && length == 3 && !memcmp(asset, "axe", 3));
  REFUSED(outrigger_asset(host, key, NULL), "length is a null pointer");
  CHECK(!outrigger_asset(host, "pack/../smith/main.ts", &length));

  const char *hit = outrigger_apply(host, "damage.taken", "{\"kind\": \"fire\", \"amount\": 10}");
  CHECK(number_after(hit, "\"amount\":") == 20);
  MENTIONS(hit, "\"kind\":\"fire\"");
  REFUSED(outrigger_apply(host, "damage.taken", "{\"amount\": -1}"), "amount");
  REFUSED(outrigger_apply(host, "damage.dealt", "{}"), "damage.dealt");

  /* Field 2, a double. */
  uint8_t encoded[9] = {0x11};
  double amount = 1.5;
  memcpy(encoded + 1, &amount, sizeof amount);
  const uint8_t *result = outrigger_apply_bytes(host, "damage.taken", encoded, sizeof encoded, &length);
  CHECK(result && length == sizeof encoded);
  memcpy(&amount, result + 1, sizeof amount);
  CHECK(amount == 3);

  CHECK(outrigger_emit_to(host, "smith", "command.typed", "{\"text\": \"own\"}"));
  CHECK(outrigger_press_key(host, "F3"));
  MENTIONS(next_message(host), "own");
  MENTIONS(next_message(host), "forge");

  outrigger_stop(host);
  puts("ok");
}
