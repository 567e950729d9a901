// HIP's printf, with strings, formats and numbers that the compiler cannot see.
#include "prelude.h"

KERNEL strings(const char *text, const char *format) {
  for (int i = 0; i < 10; i++) printf("%-10s|%.2s|%d\n", text + i, text, -i);
  printf(format, 7, 0.5);
}

KERNEL number(u32 n) { printf("%u\n", n); }
