// Resident memory is sampled as the process runs. setrlimit, or a count of
// allocations, would also charge for a vector's untouched capacity, and so
// refuse real input that fits.
#include "harness/process/memory_limit.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <tuple>

#include "support/tally.h"
#include "support/text.h"

// ASan keeps freed memory resident: by default, more than the limit allows.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "quarantine_size_mb=8";
}

namespace plumbline::harness {
namespace {

// CPU time, so that a busy machine makes the samples no sparser.
constexpr timeval kInterval = {.tv_usec = 2000};

uint64_t limit = 0;
uint64_t at_start = 0;

// These three run in a signal handler, so they allocate nothing.

// Without the pages of files, such as the program's own.
uint64_t ResidentBytes() {
  std::array<char, 128> line{};
  const int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::ignore = read(fd, line.data(), line.size() - 1);
  close(fd);
  std::string_view rest = line.data();
  std::array<uint64_t, 3> pages{};  // Mapped, resident, and resident in files.
  for (uint64_t& count : pages) {
    count = ParseNumber<uint64_t>(TakeWord(rest, " ")).value_or(0);
  }
  return (pages[1] - pages[2]) * getpagesize();
}

void Say(std::string_view text) {
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
}

void Sample(int /*signal*/) {
  const int interrupted_errno = errno;
  if (ResidentBytes() > at_start + limit) {
    std::array<char, 20> digits{};
    Say("plumbline: this input needs more memory than the limit of ");
    Say({digits.data(),
         std::to_chars(digits.begin(), digits.end(), limit >> 20).ptr});
    Say(" MiB; --max-memory raises it\n");
    _exit(kCouldNotRun);
  }
  errno = interrupted_errno;
}

void StartWatching() {
  // By default glibc keeps freed blocks of up to 32 MiB, which would count.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  at_start = ResidentBytes();
  std::signal(SIGPROF, Sample);
  const itimerval timer = {kInterval, kInterval};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

void DeclareMaxMemory(Arguments& arguments) {
  Argument& option =
      arguments.Size("--max-memory", limit, 1024,
                     "Stop if the input needs more memory than this");
  option.take = [set = option.take](const std::string& size) {
    set(size);
    StartWatching();
  };
}

}  // namespace plumbline::harness
