/* Usage: process descriptors|signals|fork|raw_fork CONFIG_JSON
 * A game whose process state must not reach the sidecar or the workers. */

#define _GNU_SOURCE
#include "checks.h"

#ifdef _WIN32

static void check_descriptors(const char *config) {
  HANDLE reader, writer;
  SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
  CHECK(CreatePipe(&reader, &writer, &inheritable, 0));
  OutriggerHost *host = start_with_mods(config, 2);
  CloseHandle(writer);
  /* The pipe is broken only if no other process has its write end. */
  CHECK(!PeekNamedPipe(reader, NULL, 0, NULL, NULL, NULL) && GetLastError() == ERROR_BROKEN_PIPE);
  outrigger_stop(host);
}

#else

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void check_descriptors(const char *config) {
  int ends[2];
  CHECK(!pipe2(ends, O_NONBLOCK) && dup2(ends[1], 900) == 900);
  OutriggerHost *host = start_with_mods(config, 2);
  CHECK(!close(ends[1]) && !close(900));
  /* End-of-file comes only if no other process has the write end. */
  CHECK(read(ends[0], (char[1]){0}, 1) == 0);
  outrigger_stop(host);
}

static pid_t get_sidecar_pid(OutriggerHost *host) {
  const char *sidecar = strstr(outrigger_snapshot(host), "\"sidecar\":{\"state\":\"running\"");
  return sidecar ? (pid_t)number_after(sidecar, "\"pid\":") : 0;
}

/* Returns the bits of the standard signals in one field of /proc/PID/status. */
static unsigned long read_signal_set(pid_t pid, const char *field) {
  char path[64], status[8192] = "";
  snprintf(path, sizeof path, "/proc/%d/status", pid);
  FILE *file = fopen(path, "r");
  CHECK(file && fread(status, 1, sizeof status - 1, file) > 0 && !fclose(file));
  MENTIONS(status, field);
  return strtoull(strstr(status, field) + strlen(field), NULL, 16) & 0x7fffffff;
}

static void check_signals(const char *config) {
  const int numbers[] = {SIGCHLD, SIGTERM, SIGINT, SIGQUIT, SIGALRM, SIGXCPU};
  sigset_t blocked;
  sigemptyset(&blocked);
  for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
    signal(numbers[index], SIG_IGN);
    sigaddset(&blocked, numbers[index]);
  }
  signal(SIGHUP, SIG_DFL);
  sigprocmask(SIG_BLOCK, &blocked, NULL);
  OutriggerHost *host = start_with_mods(config, 2);
  pid_t first = get_sidecar_pid(host);
  CHECK(read_signal_set(first, "SigIgn:") == 1ul << (SIGPIPE - 1));
  UNTIL(host, read_signal_set(first, "SigBlk:") == 0);

  /* With SIGCHLD ignored the sidecar's exit status is lost, and it is restarted all the same. */
  CHECK(!kill(first, SIGKILL));
  UNTIL(host, get_sidecar_pid(host) && get_sidecar_pid(host) != first);
  MENTIONS(outrigger_snapshot(host), "ignores SIGCHLD");

  /* The default action would end the game if one of the library's threads took this signal. */
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  sigprocmask(SIG_BLOCK, &blocked, NULL);
  CHECK(!kill(getpid(), SIGUSR1) && sigwaitinfo(&blocked, NULL) == SIGUSR1);
  outrigger_stop(host);
}

/* Prints the id of a helper process. Both then run until standard input closes. */
static void fork_helper(const char *config, pid_t (*fork_function)(void)) {
  start_with_mods(config, 2);
  pid_t helper = fork_function();
  CHECK(helper >= 0);
  if (helper) {
    printf("%d\n", helper);
    fflush(stdout);
  }
  _exit(read(STDIN_FILENO, (char[1]){0}, 1) != 0);
}

#endif

int main(int count, char **arguments) {
  CHECK(count == 3);
  if (!strcmp(arguments[1], "descriptors")) check_descriptors(arguments[2]);
#ifndef _WIN32
  else if (!strcmp(arguments[1], "signals")) check_signals(arguments[2]);
  else if (!strcmp(arguments[1], "fork")) fork_helper(arguments[2], fork);
  else if (!strcmp(arguments[1], "raw_fork")) fork_helper(arguments[2], _Fork);
#endif
  else return 2;
  puts("ok");
}
