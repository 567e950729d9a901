// Launches `store` through AMD's HIP runtime, on two streams that an event joins.
// usage: hip CODE_OBJECT
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int hipModuleLoad(void **, const char *), hipModuleGetFunction(void **, void *, const char *);
int hipMalloc(void **, size_t), hipFree(void *), hipMemset(void *, int, size_t);
int hipMemcpyDtoH(void *, void *, size_t), hipStreamCreate(void **), hipStreamSynchronize(void *);
int hipEventCreate(void **), hipEventRecord(void *, void *);
int hipStreamWaitEvent(void *, void *, int);
int hipModuleLaunchKernel(void *, int, int, int, int, int, int, int, void *, void **, void **);

#define OK(call) if (call) puts(#call), exit(1)

int main(int count, char **words) {
  void *module, *kernel, *device, *first, *second, *event;
  unsigned value = 7, result[2];
  void *arguments[] = {&device, &value};
  alarm(120);
  OK(hipModuleLoad(&module, words[1]));
  OK(hipModuleGetFunction(&kernel, module, "store"));
  OK(hipMalloc(&device, sizeof result));
  OK(hipMemset(device, 1, sizeof result));
  OK(hipStreamCreate(&first) || hipStreamCreate(&second) || hipEventCreate(&event));
  OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, first, arguments, NULL));
  OK(hipEventRecord(event, first) || hipStreamWaitEvent(second, event, 0));
  OK(hipStreamSynchronize(second));
  OK(hipMemcpyDtoH(result, device, sizeof result));
  OK(hipFree(device));
  printf("%x %x\n", result[0], result[1]);
}
