/* Preloaded, it makes the Nth call of rename fail: N is in FAIL_AT, or in KILL_AT to end the process. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static int read_number(const char *name) {
  const char *text = getenv(name);
  return text ? atoi(text) : 0;
}

int rename(const char *source, const char *target) {
  static int call_count;
  if (++call_count == read_number("KILL_AT")) raise(SIGKILL);
  if (call_count != read_number("FAIL_AT")) return renameat(AT_FDCWD, source, AT_FDCWD, target);
  errno = ENOSPC;
  return -1;
}
