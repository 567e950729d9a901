// A stream of empty launches through HIP: launches CODE_OBJECT COUNT
#include <stdlib.h>

int hipModuleLoad(void **module, const char *path);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned, unsigned lds, void *stream, void **args, void **extra);
int hipDeviceSynchronize(void);

int main(int argc, char **argv) {
  void *module, *kernel;
  if (argc != 3 || hipModuleLoad(&module, argv[1]) || hipModuleGetFunction(&kernel, module, "k"))
    return 2;
  for (long left = atol(argv[2]); left > 0; left--)
    if (hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL)) return 2;
  return hipDeviceSynchronize() ? 2 : 0;
}
