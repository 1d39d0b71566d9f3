/* Usage: kits polled|ready_made|absent|progression CONFIG_JSON
 * Games with a kit. The test that runs them reads what their one mod reports. */

#include "checks.h"

#define CHART "{\"chartId\":5,\"title\":\"Undertow\",\"keys\":4,\"notes\":2}"

static void play(OutriggerHost *host, const char *chart) {
  CHECK(outrigger_emit(host, "chart.selected", chart));
  CHECK(outrigger_emit(host, "play.start", chart));
  CHECK(outrigger_emit(host, "game.hit", "{\"timeMs\":1000,\"column\":2,\"offsetMs\":-3.5}"));
  CHECK(outrigger_emit(host, "game.hit", "{\"timeMs\":1500,\"column\":0}"));
  CHECK(outrigger_emit(host, "play.end", "{\"accuracy\":50}"));
}

/* Answers the library's requests, and says whether the mod's tab shows `part`. */
static bool serves_until(OutriggerHost *host, const char *part) {
  for (const char *message; (message = outrigger_poll(host));) {
    MENTIONS(message, "{\"kind\":\"library\"");
    uint64_t request = number_after(message, "\"request\":");
    const char *answer = "{\"charts\":[" CHART "]}";
    if (strstr(message, "\"name\":\"chart\"")) {
      MENTIONS(message, "\"argument\":{\"chartId\":5}");
      REFUSED(outrigger_answer(host, request, "{\"info\":{},\"notes\":{\"timeMs\":[1]}}"), "one length");
      answer = "{\"info\":" CHART ",\"notes\":{\"timeMs\":[1000,1500],\"endMs\":[1000,1900],"
               "\"column\":[2,0],\"kind\":[\"tap\",\"hold\"]}}";
    } else if (strstr(message, "\"name\":\"ranking\"")) {
      answer = "{\"total\":1,\"entries\":[{\"rank\":1,\"playerName\":\"Mo\",\"accuracy\":97.5}]}";
    }
    CHECK(outrigger_answer(host, request, answer));
    REFUSED(outrigger_answer(host, request, answer), "no query");
  }
  return shows(host, part);
}

int main(int count, char **arguments) {
  CHECK(count == 3);
  OutriggerHost *host = start_with_mods(arguments[2], 1);
  if (!strcmp(arguments[1], "polled")) {
    play(host, "{\"chartId\":5,\"rate\":1}");
    UNTIL(host, serves_until(host, "\"text\":\"ranked\""));
    CHECK(outrigger_library_changed(host, "{\"chartsAdded\":[5]}"));
    UNTIL(host, serves_until(host, "\"text\":\"added\""));
    /* A request that is never answered must not hold up the stop. */
    CHECK(outrigger_emit(host, "chart.selected", "{\"chartId\":6}"));
    next_message(host);
  } else if (!strcmp(arguments[1], "ready_made")) {
    play(host, "{\"chartId\":1,\"rate\":1}");
    UNTIL(host, shows(host, "\"text\":\"ranked\""));
    MENTIONS(outrigger_control(host, "Leaderboard/Query", "{\"chartId\":1}"), "\"rank\":1");
  } else if (!strcmp(arguments[1], "absent")) {
    REFUSED(outrigger_control(host, "?", "{}"), "Game/UpdateMod");
    const char *kit_methods[] = {"Select", "Play", "Charts", "Rate", "Leaderboard", "Library", "Progression"};
    for (size_t index = 0; index < sizeof kit_methods / sizeof *kit_methods; index++) {
      CHECK(!strstr(outrigger_last_error(), kit_methods[index]));
    }
    REFUSED(outrigger_control(host, "Game/Select", "{}"), "unknown unary method");
    CHECK(!strstr(outrigger_control(host, "Game/GetState", "{}"), "judgement"));
  } else {
    const char *found = "{\"catalogue\":\"_game\",\"calls\":[{\"progressionDiscover\":{\"id\":\"tern\"}}]}";
    CHECK(outrigger_control(host, "ProgressionAdmin/Report", found));
    MENTIONS(outrigger_control(host, "Progression/GetCodex", "{}"), "_game/tern");
    UNTIL(host, strstr(outrigger_control(host, "Progression/GetCodex", "{}"), "birder/skua"));
  }
  double stopping = outrigger_now_ms();
  outrigger_stop(host);
  CHECK(outrigger_now_ms() - stopping < 9000);
  puts("ok");
  fflush(stdout);
}
