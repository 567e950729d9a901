// Launches a kernel through AMD's HIP runtime, which packs the segment itself.
// hip_launch FILE KERNEL GRID GROUP DYNAMIC_LDS ARG...
// GRID and GROUP are X,Y,Z in work-items. An ARG is a pointer, a value's bytes in hex, or several of
// those joined by `+`. A pointer is `buffer`, or one of the mistakes `freed`, `host` and `cut`.
// Prints each buffer's address, one a line.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int hipModuleLoad(void **module, const char *path);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipHostMalloc(void **address, size_t size, unsigned flags);
int hipMalloc(void **address, size_t size);
int hipMemset(void *address, int value, size_t size);
int hipFree(void *address);
int hipDeviceSynchronize(void);
int hipModuleLaunchKernel(void *function, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned, unsigned lds, void *stream, void **args, void **extra);
// HIP 6.0 lacks it. Unlike the other it counts work-items, so it can send a ragged grid.
int hipExtModuleLaunchKernel(void *function, unsigned, unsigned, unsigned, unsigned, unsigned,
                             unsigned, size_t lds, void *stream, void **args, void **extra,
                             void *start, void *stop, unsigned flags);

enum { FIRST_ARG = 6, MOST_ARGS = 16, VALUE_SIZE = 64, BUFFER_SIZE = 1 << 16 };
// The runtime keeps a smaller allocation mapped after it is freed.
enum { MISTAKEN_SIZE = 4 << 20 };

static void *to_free;

#define CHECK(call)                                \
  do {                                             \
    int status = call;                             \
    if (status != 0) {                             \
      fprintf(stderr, "%s: %d\n", #call, status);  \
      exit(1);                                     \
    }                                              \
  } while (0)

static void *pointer(const char *kind) {
  void *buffer = NULL;
  if (strcmp(kind, "buffer") == 0) {
    CHECK(hipHostMalloc(&buffer, BUFFER_SIZE, 0));
    memset(buffer, 0, BUFFER_SIZE);
    printf("%p\n", buffer);
  } else if (strcmp(kind, "host") == 0) {
    buffer = malloc(BUFFER_SIZE);
  } else if (strcmp(kind, "freed") == 0 || strcmp(kind, "cut") == 0) {
    CHECK(hipMalloc(&buffer, MISTAKEN_SIZE));
    if (kind[0] == 'f') return to_free = buffer;
    buffer = (void *)(size_t)(unsigned)(size_t)buffer;
  }
  return buffer;
}

static void read_arg(char *text, unsigned char *value) {
  for (char *part = strtok(text, "+"); part; part = strtok(NULL, "+")) {
    void *address = pointer(part);
    size_t size = address ? sizeof address : strlen(part) / 2;
    if (address) memcpy(value, &address, size);
    for (size_t i = 0; !address && i < size; i++) sscanf(part + 2 * i, "%2hhx", value + i);
    value += size;
  }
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
  if (to_free) {
    // The queue's own memory is allocated first, so that it cannot take the freed place.
    CHECK(hipMemset(to_free, 0, 4));
    CHECK(hipFree(to_free));
  }
  if (grid[0] % group[0] || grid[1] % group[1] || grid[2] % group[2])
    CHECK(hipExtModuleLaunchKernel(function, grid[0], grid[1], grid[2], group[0], group[1],
                                   group[2], atoi(argv[5]), NULL, args, NULL, NULL, NULL, 0));
  else
    CHECK(hipModuleLaunchKernel(function, grid[0] / group[0], grid[1] / group[1],
                                grid[2] / group[2], group[0], group[1], group[2], atoi(argv[5]),
                                NULL, args, NULL));
  CHECK(hipDeviceSynchronize());
}
