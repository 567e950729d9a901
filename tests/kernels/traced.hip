// A whole HIP program for `kernarg trace`: traced WAY MISTAKE TOUCHES [LAUNCHES]
// The kernel follows its pointers only if TOUCHES is 1.
#include "prelude.h"

struct dim3 { u32 x, y = 1, z = 1; dim3(u32 x = 1) : x(x) {} };
struct NodeParameters { dim3 group; void **extra; void *function; dim3 grid; void **arguments; u32 lds; };

extern "C" {
int __hipPushCallConfiguration(dim3, dim3, u64 = 0, void * = nullptr);
int hipLaunchKernel(const void *, dim3, dim3, void **, u64, void *);
int hipMalloc(void *, u64), hipHostMalloc(void *, u64, u32), hipMallocManaged(void *, u64, u32);
int hipHostRegister(void *, u64, u32), hipHostGetDevicePointer(void *, void *, u32);
int hipGetSymbolAddress(void *, const void *), hipMemset(void *, int, u64), hipFree(void *);
int hipDeviceSynchronize(), hipStreamCreate(void **), hipStreamSynchronize(void *);
int hipGraphCreate(void **, u32), hipGraphAddKernelNode(void **, void *, void *, u64, NodeParameters *);
int hipGraphInstantiate(void **, void *, void *, char *, u64), hipGraphLaunch(void *, void *);
int strcmp(const char *, const char *), atoi(const char *), fork(), wait(int *), raise(int), puts(const char *);
int pthread_create(u64 *, void *, void *(*)(void *), void *), pthread_join(u64, void **), kill(int, int), getppid(), dup(int), setrlimit(int, const u64 *);
void *malloc(u64), exit(int), _exit(int), *mmap(void *, u64, int, int, int, long);
}

struct View { char tag; u32 *data; u32 *end; u64 key; };

DEVICE u32 counters[64];

KERNEL copy(u32 touches, u32 *out, View in, u32 *optional, u64 number) {
  if (touches) out[0] = in.data[0] + (in.end - in.data) + (optional ? *optional : number);
}

KERNEL empty() {}

#define OK(call) if (call) puts(#call), exit(9)
#define IS(word, name) (strcmp(word, name) == 0)

static u32 touches, *out, *optional, launches = 1;
static View in;
static u64 number;

static void *launch_in_own_stream(void *) {
  void *stream;
  OK(hipStreamCreate(&stream));
  for (u32 i = 0; i < launches; i++) copy<<<1, 64, 0, stream>>>(touches, out, in, optional, i);
  OK(hipStreamSynchronize(stream));
  return nullptr;
}

static void make(const char *mistake) {
  // The runtime keeps a smaller allocation mapped after it is freed.
  const u64 LARGE = 4 << 20;
  u32 *spare;
  OK(hipMalloc(&out, 4096) || hipMalloc(&in.data, 4096) || hipMalloc(&spare, LARGE) || hipMemset(spare, 0, 4));
  in.end = in.data + 1024;
  if (IS(mistake, "pinned")) OK(hipHostMalloc(&out, 4096, 0));
  if (IS(mistake, "managed")) OK(hipMallocManaged(&out, 4096, 1));
  if (IS(mistake, "global")) OK(hipGetSymbolAddress(&out, counters));
  if (IS(mistake, "registered")) {
    void *own = malloc(8192);
    OK(hipHostRegister(own, 8192, 0) || hipHostGetDevicePointer(&out, own, 0));
  }
  OK(hipFree(spare));
  // Keeps the runtime from mapping something else there, which would let the kernel write unpunished.
  const int NO_ACCESS = 0, PRIVATE_ANONYMOUS_IF_FREE = 0x100022;
  if (IS(mistake, "freed") || IS(mistake, "freed-member")) mmap(spare, LARGE, NO_ACCESS, PRIVATE_ANONYMOUS_IF_FREE, -1, 0);
  if (IS(mistake, "numbers")) number = (u64)spare, in.key = (u64)malloc(8);
  if (IS(mistake, "freed")) out = spare;
  if (IS(mistake, "freed-member")) in.data = spare;
  if (IS(mistake, "heap")) out = (u32 *)malloc(256);
  if (IS(mistake, "mapped")) out = (u32 *)malloc(LARGE);
  if (IS(mistake, "truncated")) out = (u32 *)(u64)(u32)(u64)out;
  if (IS(mistake, "stray")) out = (u32 *)0x123400000000;
  if (IS(mistake, "null")) out = nullptr;
}

int main(int count, char **words) {
  const char *way = words[1];
  touches = atoi(words[3]);
  if (count > 4) launches = atoi(words[4]);
  if (IS(way, "fork") && fork()) wait(nullptr);
  make(words[2]);
  void *arguments[] = {&touches, &out, &in, &optional, &number};
  if (IS(way, "threads")) {
    u64 threads[4];
    for (u64 &thread : threads) pthread_create(&thread, nullptr, launch_in_own_stream, nullptr);
    for (u64 thread : threads) pthread_join(thread, nullptr);
  } else if (IS(way, "graph")) {
    void *graph, *node, *ready;
    NodeParameters parameters = {64, nullptr, (void *)copy, 1, arguments, 0};
    OK(hipGraphCreate(&graph, 0) || hipGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
    OK(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
    for (u32 i = 0; i < launches; i++) OK(hipGraphLaunch(ready, nullptr));
  } else if (IS(way, "parameters")) {
    OK(hipLaunchKernel((void *)copy, 1, 64, arguments, 0, nullptr));
  } else if (IS(way, "starved")) {
    // With no descriptor left, it launches a new kernel while the command cannot answer.
    const int DESCRIPTORS = 7, CONTINUE = 18, STOP = 19;
    const u64 limits[] = {256, 256};
    empty<<<1, 1>>>();
    OK(hipDeviceSynchronize() || setrlimit(DESCRIPTORS, limits));
    while (dup(0) >= 0) {}
    kill(getppid(), STOP);
    copy<<<1, 64>>>(touches, out, in, optional, number);
    kill(getppid(), CONTINUE);
  } else if (IS(way, "empty") || IS(way, "among-empty")) {
    for (u32 i = 0; i < launches; i++) {
      if (IS(way, "among-empty") && i == 2) copy<<<1, 64>>>(touches, out, in, optional, number);
      empty<<<1, 1>>>();
    }
  } else {
    for (u32 i = 0; i < launches; i++) copy<<<1, 64>>>(touches, out, in, optional, number + i);
  }
  if (IS(way, "killed")) raise(9);
  OK(hipDeviceSynchronize());
  // HIP's destructors may wait for ever in a child, for a thread that it does not have.
  if (IS(way, "fork-late")) fork() ? (void)wait(nullptr) : _exit(0);
  puts("done");
}
