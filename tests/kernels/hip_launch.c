// Launches a kernel through AMD's HIP runtime, which packs the segment itself.
// hip_launch FILE KERNEL GRID GROUP DYNAMIC_LDS ARG...
// GRID and GROUP are X,Y,Z in work-items. An ARG is `buffer`, or a value's bytes in hex.
// Prints each buffer's address, one a line.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int hipModuleLoad(void **module, const char *path);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipHostMalloc(void **address, size_t size, unsigned flags);
int hipDeviceSynchronize(void);
// Unlike hipModuleLaunchKernel it counts work-items, so it can send a ragged grid.
int hipExtModuleLaunchKernel(void *function, unsigned, unsigned, unsigned, unsigned, unsigned,
                             unsigned, size_t lds, void *stream, void **args, void **extra,
                             void *start, void *stop, unsigned flags);

enum { FIRST_ARG = 6, MOST_ARGS = 16, VALUE_SIZE = 64, BUFFER_SIZE = 1 << 16 };

#define CHECK(call)                                \
  do {                                             \
    int status = call;                             \
    if (status != 0) {                             \
      fprintf(stderr, "%s: %d\n", #call, status);  \
      exit(1);                                     \
    }                                              \
  } while (0)

static void read_arg(const char *text, unsigned char *value) {
  if (strcmp(text, "buffer") == 0) {
    void *buffer;
    CHECK(hipHostMalloc(&buffer, BUFFER_SIZE, 0));
    memset(buffer, 0, BUFFER_SIZE);
    memcpy(value, &buffer, sizeof buffer);
    printf("%p\n", buffer);
    return;
  }
  for (size_t i = 0; i < strlen(text) / 2; i++) sscanf(text + 2 * i, "%2hhx", value + i);
}

int main(int argc, char **argv) {
  void *module, *function, *args[MOST_ARGS];
  static _Alignas(16) unsigned char values[MOST_ARGS][VALUE_SIZE];
  unsigned grid[3], group[3];
  CHECK(hipModuleLoad(&module, argv[1]));
  CHECK(hipModuleGetFunction(&function, module, argv[2]));
  CHECK(sscanf(argv[3], "%u,%u,%u", grid, grid + 1, grid + 2) - 3);
  CHECK(sscanf(argv[4], "%u,%u,%u", group, group + 1, group + 2) - 3);
  for (int i = 0; FIRST_ARG + i < argc; i++) read_arg(argv[FIRST_ARG + i], args[i] = values[i]);
  CHECK(hipExtModuleLaunchKernel(function, grid[0], grid[1], grid[2], group[0], group[1],
                                 group[2], atoi(argv[5]), NULL, args, NULL, NULL, NULL, 0));
  CHECK(hipDeviceSynchronize());
}
