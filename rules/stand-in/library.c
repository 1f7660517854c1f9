/* The start of each library that a build really links. It answers as a machine without a GPU does. */
#define WEAK __attribute__((weak))
#define NO_DEVICE(name) WEAK int name() { return 100; }
#define TEXT(name) WEAK const char* name() { return "no GPU is detected"; }
#define COUNT(name) WEAK int name(int* count) { *count = 0; return 100; }
#define VERSION(name) WEAK int name(int* version) { *version = @VERSION_NUMBER@; return 0; }
