/* Preloaded, it hands each read of another process to `read_image`. */
#include <errno.h>
#include <stdint.h>
#include <sys/uio.h>

int (*read_image)(uintptr_t address, void* out, size_t size);

ssize_t process_vm_readv(pid_t pid, const struct iovec* local,
                         unsigned long local_count, const struct iovec* remote,
                         unsigned long remote_count, unsigned long flags) {
  (void)pid, (void)flags;
  if (local_count == 1 && remote_count == 1 &&
      read_image((uintptr_t)remote->iov_base, local->iov_base, remote->iov_len))
    return (ssize_t)remote->iov_len;
  errno = EFAULT;
  return -1;
}
