/* Usage: unload LIBRARY_NAME CONFIG_JSON
 * Unloads the library after `outrigger_stop`, as LuaJIT does. Its code must stay mapped. */

#include <assert.h>
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#define load_library(name) LoadLibraryA(name)
#define find_symbol(library, name) (void *)GetProcAddress(library, name)
#define unload_library(library) FreeLibrary(library)
#define is_loaded(name) (GetModuleHandleA(name) != NULL)
#else
#include <dlfcn.h>
#define load_library(name) dlopen(name, RTLD_NOW)
#define find_symbol(library, name) dlsym(library, name)
#define unload_library(library) dlclose(library)
#define is_loaded(name) (dlopen(name, RTLD_NOW | RTLD_NOLOAD) != NULL)
#endif

int main(int count, char **arguments) {
  assert(count == 3 && !is_loaded(arguments[1]));
  void *library = load_library(arguments[1]);
  assert(library);
  void *(*start)(const char *) = find_symbol(library, "outrigger_start");
  void (*stop)(void *) = find_symbol(library, "outrigger_stop");
  void *host = start(arguments[2]);
  assert(host);
  stop(host);
  unload_library(library);
  assert(is_loaded(arguments[1]));
  puts("ok");
}
