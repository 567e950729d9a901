// Launches the region of region.c through LLVM's libomptarget, as clang's host code would.
// usage: openmp CODE_OBJECT KERNEL [TRIPCOUNT TEAMS THREAD_LIMIT]
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct { void *address; char *name; long size, flags; } Entry;
typedef struct { char *start, *end; Entry *first, *last; } Image;
typedef struct { int count; Image *images; Entry *first, *last; } Binary;
typedef struct {
  int version, count;
  void **bases, **pointers;
  long *sizes, *types;
  void *names, *mappers;
  long tripcount, flags;
  int teams[3], threads[3], dynamic_lds;
} Arguments;

void __tgt_register_lib(Binary *), __tgt_unregister_lib(Binary *);
int __tgt_target_kernel(void *, long device, int teams, int threads, void *, Arguments *);

int main(int count, char **words) {
  static _Alignas(8) char bytes[1 << 22], region;
  alarm(120);
  // Or else LLVM would open its own neighbour of this name, as a second OpenMP runtime.
  dlopen("libomp.so", RTLD_NOW);
  size_t length = fread(bytes, 1, sizeof bytes, fopen(words[1], "rb"));
  Entry entry = {&region, words[2]};
  Image image = {bytes, bytes + length, &entry, &entry + 1};
  Binary binary = {1, &image, &entry, &entry + 1};
  __tgt_register_lib(&binary);

  int numbers[300] = {0};
  void *pointer = numbers;
  long size = sizeof numbers, copied_back_argument = 0x22;
  Arguments arguments = {3, 1, &pointer, &pointer, &size, &copied_back_argument, .tripcount = 300};
  // As `is_device_ptr` has it, though the array is the host's.
  if (getenv("UNMAPPED")) copied_back_argument = 0x120;
  if (count == 6) {
    arguments.tripcount = atol(words[3]);
    arguments.teams[0] = atoi(words[4]);
    arguments.threads[0] = atoi(words[5]);
  }
  int status = __tgt_target_kernel(NULL, 0, 0, 0, &region, &arguments);
  printf("%d %d\n", numbers[1], numbers[299]);
  __tgt_unregister_lib(&binary);
  return status;
}
