/* Usage: game shapes|bad_input CONFIG_JSON
 * A game on the C library, for any system. Its config names quay.proto and the mods beside it. */

#include "checks.h"

static uint64_t dock(OutriggerHost *host, const char *ship) {
  CHECK(outrigger_emit(host, "ship.docked", ship));
  const char *query = next_message(host);
  MENTIONS(query, "{\"kind\":\"call\",\"mod\":\"clerk\",\"name\":\"berth.find\",\"argument\":");
  MENTIONS(query, ship);
  return number_after(query, "\"request\":");
}

static void shapes(const char *config) {
  OutriggerHost *host = start_with_mods(config, 2);
  MENTIONS(outrigger_snapshot(host), "\"declarations\":{\"ships.register\":[{\"mod\":\"clerk\","
                                     "\"value\":{\"name\":\"Sloop\",\"tons\":40}}]}");
  MENTIONS(outrigger_snapshot(host), "\"stage\":[]");

  /* The horn, which the player has not allowed, would come before the query. */
  CHECK(outrigger_answer(host, dock(host, "{\"name\":\"Sk\xc3\xba\x61\",\"tons\":12}"), "{\"number\":7}"));
  MENTIONS(next_message(host), "\"argument\":{\"text\":\"Sk\xc3\xba\x61 at 7\"},\"request\":0}");
  UNTIL(host, shows(host, "\"text\":\"Sk\xc3\xba\x61\""));
  CHECK(outrigger_refuse(host, dock(host, "{\"name\":\"Hulk\",\"tons\":900}"), "too heavy"));
  MENTIONS(next_message(host), "too heavy");

  uint64_t ticket = outrigger_ask(host, "toll.set", "{\"tons\":10}", 60000);
  const char *result = next_message(host);
  CHECK(ticket && number_after(result, "{\"kind\":\"answers\",\"ticket\":") == ticket);
  MENTIONS(result, "[{\"mod\":\"clerk\",\"value\":{\"coins\":2.5}},{\"mod\":\"second\",\"value\":{\"coins\":0.5}}],\"missed\":[]}");

  const char *kept = outrigger_snapshot(host);
  uint64_t before = number_after(kept, "{\"revision\":");
  const char *grant = "{\"modId\":\"clerk\",\"permissions\":{\"horn\":true,\"stage\":true}}";
  MENTIONS(outrigger_control(host, "Game/UpdateMod", grant), "\"state\":\"MOD_STATE_RUNNING\"");
  UNTIL(host, outrigger_revision(host) > before);
  CHECK(number_after(kept, "{\"revision\":") == before);
  UNTIL(host, shows(host, "\"text\":\"Ahoy\""));
  CHECK(number_after(outrigger_snapshot(host), "\"drawnAtMs\":") <= outrigger_now_ms());
  MENTIONS(outrigger_control(host, "Mods/List", "{}"), "\"sidecarPid\"");

  char panel[64];
  uint64_t part = number_after(outrigger_outline(host), "\"panels\":[{\"part\":");
  MENTIONS(outrigger_snapshot(host), outrigger_part(host, part));
  MENTIONS(outrigger_part(host, part), "In port");
  REFUSED(outrigger_part(host, 0), "no part");
  snprintf(panel, sizeof panel, "\"panels\":[{\"part\":%lu}]", (unsigned long)part);

  const uint8_t tern[] = {0x0a, 4, 'T', 'e', 'r', 'n', 0x10, 3};
  CHECK(outrigger_emit_bytes(host, "ship.docked", tern, sizeof tern));
  MENTIONS(next_message(host), "\"name\":\"horn.sound\",\"argument\":{\"text\":\"Tern\"}");
  UNTIL(host, !strstr(outrigger_outline(host), panel));

  const char *index = outrigger_part(host, number_after(outrigger_outline(host), "\"declared\":{\"part\":"));
  MENTIONS(index, "{\"ships.register\":[{\"mod\":\"clerk\",\"first\":");
  const char *sloop = "{\"name\":\"Sloop\",\"tons\":40}";
  CHECK(!strcmp(outrigger_part(host, number_after(index, "\"first\":")), sloop));
  CHECK(outrigger_part_length(host, number_after(index, "\"first\":")) == strlen(sloop));
  MENTIONS(outrigger_part(host, number_after(outrigger_outline(host), "\"declarations\":{\"part\":")), sloop);

  uint64_t request = number_after(next_message(host), "\"request\":");
  CHECK(outrigger_control(host, "Game/UpdateMod", "{\"modId\":\"clerk\",\"enabled\":false}"));
  CHECK(outrigger_answer(host, request, "{}"));
  REFUSED(outrigger_control(host, "Tabs/Act", "{\"modId\":\"clerk\",\"id\":\"go\"}"), "no such button");
  CHECK(outrigger_was_unavailable());
  UNTIL(host, shows(host, "\"declarations\":{\"ships.register\":[]}"));
  kept = outrigger_snapshot(host);
  outrigger_stop(host);
  MENTIONS(kept, "\"declarations\"");

  host = start_with_mods(config, 1);
  UNTIL(host, shows(host, "\"state\":\"disabled\""));
  outrigger_stop(host);
}

static void refuses_handle(OutriggerHost *host, const char *why) {
  REFUSED(outrigger_emit(host, "ship.docked", "{}"), why);
  REFUSED(outrigger_emit_bytes(host, "ship.docked", NULL, 0), why);
  REFUSED(outrigger_ask(host, "toll.set", "{}", 1), why);
  REFUSED(outrigger_answer(host, 1, "{}"), why);
  REFUSED(outrigger_refuse(host, 1, "no"), why);
  REFUSED(outrigger_poll(host), why);
  REFUSED(outrigger_snapshot(host), why);
  REFUSED(outrigger_revision(host), why);
  REFUSED(outrigger_control(host, "Game/GetState", "{}"), why);
  REFUSED(outrigger_library_changed(host, "{}"), why);
  outrigger_end_frame(host);
  outrigger_stop(host);
}

static void bad_input(const char *config) {
  CHECK(!strcmp(outrigger_last_error(), ""));
  REFUSED(outrigger_start(NULL), "config_json is a null pointer");
  REFUSED(outrigger_start("{\"data\":\"\xff\"}"), "not UTF-8");
  REFUSED(outrigger_start("[]"), "must be a JSON object");
  REFUSED(outrigger_start("{\"mods\":"), "EOF");
  REFUSED(outrigger_start("{\"mod\":[]}"), "unknown field `mod`");
  REFUSED(outrigger_start("{\"contract\":\"absent.proto\"}"), "absent.proto");
  REFUSED(outrigger_start("{\"contractText\":\"syntax = 3;\"}"), "game.proto:1");
  refuses_handle(NULL, "host is a null pointer");

  OutriggerHost *stopped = outrigger_start(config);
  CHECK(stopped);
  outrigger_stop(stopped);
  OutriggerHost *host = start_with_mods(config, 2);
  refuses_handle(stopped, "has been stopped");
  REFUSED(outrigger_start(config), "already running");

  REFUSED(outrigger_emit(host, NULL, "{}"), "name is a null pointer");
  REFUSED(outrigger_emit(host, "ship.docked", NULL), "json is a null pointer");
  REFUSED(outrigger_emit(host, "ship\xc3", "{}"), "name is not UTF-8");
  REFUSED(outrigger_emit(host, "ship.docked", "{\"name\":\"\xc3\"}"), "json is not UTF-8");
  REFUSED(outrigger_emit(host, "ship.docked", "{\"name\""), "JSON");
  REFUSED(outrigger_emit(host, "ship.docked", ""), "JSON");
  REFUSED(outrigger_emit(host, "ship.doked", "{}"), "did you mean \"ship.docked\"");
  REFUSED(outrigger_emit(host, "game.hit", "{}"), "rhythm kit");
  REFUSED(outrigger_emit(host, "ship.docked", "{\"tons\":1001}"), "ship.docked: tons: ");
  REFUSED(outrigger_emit_bytes(host, "ship.docked", NULL, 3), "protobuf is a null pointer");
  REFUSED(outrigger_emit_bytes(host, "ship.docked", (const uint8_t *)"\x0a\x09x", 3), "ship.docked");
  REFUSED(outrigger_ask(host, "ship.docked", "{}", 10), "unknown hook");
  REFUSED(outrigger_control(host, "Game/Update", "{}"), "did you mean");
  REFUSED(outrigger_control(host, "Tabs/Watch", "{}"), "unary");
  REFUSED(outrigger_control(host, "Game/UpdateMod", "{\"mod\":1}"), "'mod'");
  REFUSED(outrigger_control(host, "Game/UpdateMod", "{\"modId\":\"nobody\"}"), "nobody");
  REFUSED(outrigger_control(host, NULL, "{}"), "method is a null pointer");
  REFUSED(outrigger_library_changed(host, "{}"), "pollLibrary");
  CHECK(!outrigger_queue_was_full() && !outrigger_was_unavailable());

  uint64_t request = dock(host, "{\"name\":\"Tern\",\"tons\":1}");
  REFUSED(outrigger_answer(host, 0, "{}"), "no query");
  REFUSED(outrigger_answer(host, UINT64_MAX, "{}"), "no query");
  REFUSED(outrigger_answer(host, request, "{\"number\":100}"), "number: ");
  REFUSED(outrigger_refuse(host, request, NULL), "reason is a null pointer");
  CHECK(outrigger_answer(host, request, "{\"number\":99}"));
  REFUSED(outrigger_answer(host, request, "{\"number\":1}"), "no query");
  REFUSED(outrigger_refuse(host, request, "no"), "no query");
  MENTIONS(next_message(host), "Tern at 99");
  outrigger_stop(host);
}

int main(int count, char **arguments) {
  CHECK(count == 3);
  (strcmp(arguments[1], "shapes") ? bad_input : shapes)(arguments[2]);
  puts("ok");
  fflush(stdout);
}
