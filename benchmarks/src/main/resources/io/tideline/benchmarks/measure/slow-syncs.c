/* Loaded with LD_PRELOAD, this adds DELAY_MICROS to every sync, as a network disk does. Syncs overlap freely. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int file) {
  usleep(DELAY_MICROS);
  return syscall(SYS_fsync, file);
}

int fdatasync(int file) {
  usleep(DELAY_MICROS);
  return syscall(SYS_fdatasync, file);
}

int msync(void *start, size_t length, int flags) {
  if (flags & MS_SYNC) {
    usleep(DELAY_MICROS);
  }
  return syscall(SYS_msync, start, length, flags);
}
