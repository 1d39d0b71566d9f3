/* Usage: guest restarts|deaths|silence|allocations CONFIG_JSON
 * Checks that the library leaves the game's process as it found it. For Linux with glibc. */

#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"

static _Thread_local size_t allocations;
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return allocations++, __libc_realloc(old, size); }

typedef struct {
  void (*handlers[32])(int);
  bool blocked[32];
  struct rlimit limits[RLIM_NLIMITS];
  int niceness, policy;
} Manners;

static void read_manners(Manners *manners) {
  memset(manners, 0, sizeof *manners);
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  for (int number = 1; number < 32; number++) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    manners->handlers[number] = action.sa_handler;
    manners->blocked[number] = sigismember(&blocked, number);
  }
  for (int limit = 0; limit < RLIM_NLIMITS; limit++) getrlimit(limit, &manners->limits[limit]);
  manners->niceness = getpriority(PRIO_PROCESS, 0);
  manners->policy = sched_getscheduler(0);
}

static int entries(const char *path) {
  DIR *folder = opendir(path);
  int count = 0;
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

static pid_t sidecar_pid(OutriggerHost *host) {
  const char *sidecar = strstr(outrigger_snapshot(host), "\"sidecar\":{\"state\":\"running\"");
  return sidecar ? (pid_t)number_after(sidecar, "\"pid\":") : 0;
}

static void restarts(const char *config) {
  int threads = entries("/proc/self/task");
  /* tokio keeps a pair of sockets from its first use on. */
  outrigger_stop(start_with_mods(config, 2));
  int descriptors = entries("/proc/self/fd");
  for (int round = 0; round < 200; round++) {
    /* Stops with mods running, with only the sidecar, and while that starts. */
    OutriggerHost *host = round % 50 ? outrigger_start(config) : start_with_mods(config, 2);
    CHECK(host);
    if (round % 10 == 1) UNTIL(host, sidecar_pid(host));
    if (round % 10 == 2) CHECK(outrigger_control(host, "Game/GetState", "{}"));
    outrigger_stop(host);
    CHECK(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
    printf("round %d\n", round);
    fflush(stdout);
  }
  CHECK(entries("/proc/self/fd") == descriptors);
  UNTIL(NULL, entries("/proc/self/task") == threads);
}

/* Writing to a dead sidecar, or logging to a closed pipe, raises SIGPIPE, which would end this program. */
static void deaths(const char *config) {
  int closed[2], errors = dup(STDERR_FILENO);
  CHECK(!pipe2(closed, O_CLOEXEC) && !close(closed[0]) && dup2(closed[1], STDERR_FILENO) >= 0);
  OutriggerHost *host = start_with_mods(config, 2);
  pid_t first = sidecar_pid(host);
  CHECK(first && !kill(first, SIGKILL));
  UNTIL(host, (outrigger_emit(host, "tide.moved", "{}"), sidecar_pid(host) && sidecar_pid(host) != first));
  UNTIL(host, shows(host, "Sloop"));
  pid_t second = sidecar_pid(host);
  CHECK(second && !kill(second, SIGSTOP));
  outrigger_stop(host);
  dup2(errors, STDERR_FILENO);
  CHECK(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}

/* A game with no console. Log lines must not land in whatever file is opened next. */
static void silence(const char *config) {
  int errors = dup(STDERR_FILENO);
  close(STDERR_FILENO);
  OutriggerHost *host = start_with_mods(config, 2);
  char logged_to[64] = "";
  ssize_t length = readlink("/proc/self/fd/2", logged_to, sizeof logged_to - 1);
  outrigger_stop(host);
  dup2(errors, STDERR_FILENO);
  CHECK(length > 0);
  MENTIONS(logged_to, "/dev/null");
}

static void count_allocations(const char *config) {
  OutriggerHost *host = start_with_mods(config, 2);
  /* The thread's first failure has the loader make room for the error's text. */
  REFUSED(outrigger_emit(host, "", "{}"), "unknown event");
  CHECK(allocations > 0);
  allocations = 0;
  CHECK(outrigger_emit(host, "ship.docked", "{\"name\":\"Sk\\u00faa\",\"tons\":12}"));
  CHECK(outrigger_ask(host, "toll.set", "{\"tons\":12}", 60000));
  for (int polled = 0; polled < 3; polled++) {
    const char *message = next_message(host);
    if (strstr(message, "berth.find")) CHECK(outrigger_answer(host, number_after(message, "\"request\":"), "{}"));
  }
  UNTIL(host, shows(host, "Sk\xc3\xba"));
  /* Without an end to the frame, nothing empties the queue. */
  while (outrigger_emit(host, "tide.moved", "{\"metres\":1.25}")) {}
  CHECK(outrigger_queue_was_full());
  CHECK(outrigger_emit(host, "ship.docked", "{}"));
  outrigger_end_frame(host);
  CHECK(allocations == 0);
  outrigger_stop(host);
}

int main(int count, char **arguments) {
  CHECK(count == 3);
  signal(SIGPIPE, SIG_DFL);
  Manners before, after;
  read_manners(&before);
  if (!strcmp(arguments[1], "restarts")) restarts(arguments[2]);
  else if (!strcmp(arguments[1], "deaths")) deaths(arguments[2]);
  else if (!strcmp(arguments[1], "silence")) silence(arguments[2]);
  else count_allocations(arguments[2]);
  read_manners(&after);
  CHECK(!memcmp(&before, &after, sizeof before));
  puts("ok");
}
