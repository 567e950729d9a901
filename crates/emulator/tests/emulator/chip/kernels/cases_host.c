// Prints a line of results for each three numbers on the command line.
#include <stdio.h>
#include <stdlib.h>
#define DEVICE
#include "cases.h"

int main(int argc, char **argv) {
  for (int at = 1; at + 2 < argc; at += 3) {
    u64 in[3], out[256], *next = out;
    for (int i = 0; i < 3; i++) in[i] = strtoul(argv[at + i], NULL, 10);
    compute(in, out);
#undef CASE
#define CASE(expression) printf("%lu ", *next++);
    CASES
    puts("");
  }
}
