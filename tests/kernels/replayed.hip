// A whole HIP program whose launches are kept and repeated: replayed SCENE
// It saves what each launch of `blend` leaves in `job.out` as own-1, own-2 and so on.
#include "prelude.h"

struct dim3 { u32 x, y = 1, z = 1; dim3(u32 x = 1) : x(x) {} };

extern "C" {
int __hipPushCallConfiguration(dim3, dim3, u64 = 0, void * = nullptr);
int hipLaunchKernel(const void *, dim3, dim3, void **, u64, void *);
int hipMalloc(void *, u64), hipHostMalloc(void *, u64, u32), hipFree(void *), hipMemcpy(void *, const void *, u64, int);
int hipGetSymbolAddress(void *, const void *), strcmp(const char *, const char *), puts(const char *);
int creat(const char *, u32), close(int);
long write(int, const void *, u64);
void exit(int);
}

#ifndef STEP
#define STEP 0
#endif
#ifndef SCALE
#define SCALE u32
#endif

const u32 COUNT = 128;
struct Job { char tag; const u32 *in; u32 *out; SCALE scale; };

DEVICE u32 bias;
extern SHARED u32 tile[];

KERNEL fill(u32 *words) {
  u32 i = __ockl_get_global_id(0), value = i;
  // Slow, so that the next launch is submitted before this one ends.
  for (u32 round = 0; round < 2000; round++) value = value * 1664525 + 1013904223 + (value >> 7);
  words[i] = value;
}

KERNEL blend(Job job, const u32 *extra, u32 *optional) {
  u32 i = __ockl_get_global_id(0), lane = __ockl_get_local_id(0);
  tile[lane] = job.in[i];
  barrier();
  job.out[i] += tile[63 - lane] * job.scale + extra[i] + job.tag + bias + STEP + (optional ? *optional : 0);
}

KERNEL gather(u32 **rows, u32 *out) { *out = *rows[1]; }

KERNEL measure(u32 *begin, u32 *end) { *begin = end - begin; }

#define OK(call) if (call) puts(#call), exit(9)
#define IS(name) (strcmp(words[1], name) == 0)

int main(int, char **words) {
  const int EITHER_WAY = 4;
  u32 *pool, *pinned, *variable, *spare, own[COUNT], seven = 7;
  OK(hipMalloc(&pool, 12 * COUNT) || hipHostMalloc(&pinned, 4 * COUNT, 0) || hipMalloc(&spare, 4 << 20));
  OK(hipGetSymbolAddress(&variable, &bias) || hipMemcpy(variable, &seven, 4, EITHER_WAY));
  for (u32 i = 0; i < COUNT; i++) pinned[i] = i * i;
  if (IS("rows")) {
    u32 *rows[] = {nullptr, pool + 3};
    OK(hipMemcpy(spare, rows, sizeof rows, EITHER_WAY));
    gather<<<1, 1>>>((u32 **)spare, pool);
  }
  if (IS("neighbours")) {
    u32 *first = nullptr, *second = nullptr;
    for (u32 tries = 0; !first || second != first + 1024; tries++) OK((first = second, tries == 9 || hipMalloc(&second, 4096)));
    measure<<<1, 1>>>(first, first + 1024);
  }
  if (IS("freed")) {
    OK(hipFree(spare));
    blend<<<2, 64, 256>>>({1, pool, pool, 3}, pinned, spare);
  }
  fill<<<6, 64>>>(pool);
  for (char name[] = "own-1"; name[4] < '3'; name[4]++) {
    blend<<<2, 64, 256>>>({1, pool + COUNT, pool + 2 * COUNT, 3}, pinned, IS("large") ? spare : nullptr);
    OK(hipMemcpy(own, pool + 2 * COUNT, sizeof own, EITHER_WAY));
    int file = creat(name, 0600);
    OK(write(file, own, sizeof own) != sizeof own || close(file));
  }
}
