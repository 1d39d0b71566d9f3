/* A studio's first C program: it waits for a mod's tab, and prints the snapshot. */

#include <outrigger.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void) {
  OutriggerHost *host = outrigger_start("{\"mods\": [\"mods\"]}");
  if (!host) {
    fprintf(stderr, "%s\n", outrigger_last_error());
    return 1;
  }
  for (int frame = 0; frame < 6000 && !strstr(outrigger_snapshot(host), "greeter/main"); frame++) {
    outrigger_end_frame(host);
    usleep(10000);
  }
  puts(outrigger_snapshot(host));
  outrigger_stop(host);
}
