/* Usage: packages install CONFIG_JSON
 * A game whose index has the mods "bank" and "shop". */

#include "checks.h"

int main(int argument_count, char **arguments) {
  CHECK(argument_count == 3);
  OutriggerHost *host = outrigger_start(arguments[2]);
  CHECK(host);
  UNTIL(host, shows(host, "\"ready\":true"));
  CHECK(shows(host, "\"hasIndex\":true"));
  MENTIONS(outrigger_control(host, "Mods/Search", "{\"text\": \"shop\"}"), "\"totalCount\":1");
  MENTIONS(outrigger_control(host, "Mods/Install", "{\"modId\": \"bank\"}"), "INSTALL_PHASE_DONE");
  REFUSED(outrigger_control(host, "Mods/Install", "{\"modId\": \"bnak\"}"), "unknown mod");
  UNTIL(host, shows(host, "\"phase\":\"failed\""));

  const char *in_background = "{\"modId\": \"shop\", \"background\": true}";
  MENTIONS(outrigger_control(host, "Mods/Install", in_background), "INSTALL_PHASE_QUEUED");
  UNTIL(host, shows(host, "\"phase\":\"done\""));
  MENTIONS(outrigger_control(host, "Mods/CheckUpdates", "{}"), "\"updates\":[]");
  MENTIONS(outrigger_control(host, "Mods/Uninstall", "{\"modId\": \"bank\"}"), "\"id\":\"shop\"");
  outrigger_stop(host);
  puts("ok");
}
