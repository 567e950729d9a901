// A preloaded library that makes opening /dev/kfd fail with ERRNO, whatever the machine has.
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CURRENT_FOLDER = -100 };

int open(const char *path, int flags, unsigned mode) {
  if (strcmp(path, "/dev/kfd") != 0) return syscall(SYS_openat, CURRENT_FOLDER, path, flags, mode);
  errno = ERRNO;
  return -1;
}

int open64(const char *path, int flags, unsigned mode) __attribute__((alias("open")));
