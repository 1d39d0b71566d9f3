/* What the C test programs share. A failed check ends the program. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "outrigger.h"

#ifdef _WIN32
#include <windows.h>
#define nap() Sleep(2)
#else
#define nap() nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL)
#endif

#define TIMEOUT_MS 80000

#define CHECK(holds) check(holds, __LINE__, #holds, outrigger_last_error())
#define MENTIONS(text, part) mentions(text, part, __LINE__)
/* The call gives its failure value, and the last error has `part` in it. */
#define REFUSED(call, part) (CHECK(!(call)), MENTIONS(outrigger_last_error(), part))
/* Plays frames until the condition holds. */
#define UNTIL(host, holds)                                                       \
  for (double due = outrigger_now_ms() + TIMEOUT_MS; !(holds); nap()) {         \
    check(outrigger_now_ms() < due, __LINE__, #holds, outrigger_snapshot(host)); \
    outrigger_end_frame(host);                                                   \
  }

static inline void check(bool holds, int line, const char *what, const char *evidence) {
  if (holds) return;
  fprintf(stderr, "line %d: expected %s\n%s\n", line, what, evidence ? evidence : "NULL");
  exit(1);
}

static inline void mentions(const char *text, const char *part, int line) {
  check(text && strstr(text, part), line, part, text ? text : outrigger_last_error());
}

static inline bool shows(OutriggerHost *host, const char *part) {
  return strstr(outrigger_snapshot(host), part);
}

static inline const char *next_message(OutriggerHost *host) {
  const char *message;
  UNTIL(host, (message = outrigger_poll(host)));
  return message;
}

static inline uint64_t number_after(const char *text, const char *key) {
  MENTIONS(text, key);
  return strtoull(strstr(text, key) + strlen(key), NULL, 10);
}

static inline OutriggerHost *start_with_mods(const char *config, int running) {
  OutriggerHost *host = outrigger_start(config);
  CHECK(host);
  for (double due = outrigger_now_ms() + TIMEOUT_MS;; nap()) {
    const char *at = outrigger_snapshot(host);
    check(outrigger_now_ms() < due, __LINE__, "the mods to run", at);
    int found = 0;
    for (at = strstr(at, "\"mods\":["); at && (at = strstr(at + 1, "\"state\":\"running\""));) found++;
    if (found == running) return host;
  }
}
