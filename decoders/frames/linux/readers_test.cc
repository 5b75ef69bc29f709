#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "plumbline/frames_linux.h"
#include "procfs.h"

namespace plumbline::frames {
namespace {

using Step = Memory::Step;
constexpr size_t kPage = 65536;  // A whole number of pages on any machine.

// Echoes bytes, and writes "s" for each SIGUSR1.
class Echo {
 public:
  explicit Echo(bool dumpable = true) {
    static std::array<int, 2> out;
    std::array<int, 2> in{};
    if (pipe(in.data()) != 0 || pipe(out.data()) != 0) std::abort();
    pid_ = fork();
    if (pid_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
      prctl(PR_SET_DUMPABLE, dumpable);
      (void)std::signal(SIGUSR1, [](int) { (void)!write(out[1], "s", 1); });
      char byte = 0;
      while (read(in[0], &byte, 1) == 1 && write(out[1], &byte, 1) == 1) {
      }
      _exit(0);
    }
    to_ = in[1];
    from_ = out[0];
    EXPECT_TRUE(Answers());
    // Still in its write, it would not be stopped.
    while (state() == 'R') usleep(100);
  }
  ~Echo() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] char state() const { return StatusField(pid_, "State").at(0); }
  [[nodiscard]] char Next() const {
    char byte = 0;
    return read(from_, &byte, 1) == 1 ? byte : '\0';
  }
  [[nodiscard]] bool Answers() const {
    return write(to_, "x", 1) == 1 && Next() == 'x';
  }

 private:
  pid_t pid_;
  int to_;
  int from_;
};

int StatusOfChild(const std::function<int()>& body) {
  const pid_t child = fork();
  if (child == 0) _exit(body());
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

class OwnPages : public testing::Test {
 protected:
  void TearDown() override { munmap(bytes_, 3 * kPage); }

  // The byte, or -1.
  int At(size_t offset) {
    uint8_t byte = 0;
    return self_.Read(reinterpret_cast<uint64_t>(bytes_ + offset), {&byte, 1})
               ? byte
               : -1;
  }

  uint8_t* bytes_ =
      static_cast<uint8_t*>(mmap(nullptr, 3 * kPage, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  LiveProcess self_{getpid()};
};

TEST_F(OwnPages, ASteadyWalkTakesTwoCallsAndSeesNewBytes) {
  uint64_t calls = 0;
  for (uint8_t round = 1; round <= 3; ++round) {
    calls = self_.system_calls();
    bytes_[0] = bytes_[2 * kPage] = round;
    self_.Begin(Step::kChains);
    EXPECT_EQ(At(0), round);
    self_.Begin(Step::kCode);
    EXPECT_EQ(At(2 * kPage), round);
    bytes_[0] = 100;
    self_.Begin(Step::kLastChains);
    EXPECT_EQ(At(0), 100);
  }
  EXPECT_EQ(self_.system_calls() - calls, 2U);
}

TEST_F(OwnPages, APageInUseIsKeptAndAnIdleOneIsForgotten) {
  const auto calls_to_read = [&](size_t offset) {
    const uint64_t before = self_.system_calls();
    self_.Begin(Step::kChains);
    EXPECT_EQ(At(offset), 0);
    return self_.system_calls() - before;
  };
  calls_to_read(kPage);
  calls_to_read(0);
  // Each round has a call for the pages planned. Any other page costs one more.
  for (int round = 0; round < 100; ++round) {
    ASSERT_EQ(calls_to_read(round == 10 ? kPage : 0), 1U) << round;
  }
  EXPECT_EQ(calls_to_read(kPage), 2U);
}

TEST_F(OwnPages, ReadsEveryByteUpToTheEdgesOfAMapping) {
  std::vector<uint8_t> wanted(kPage);
  for (size_t i = 0; i < kPage; ++i)
    bytes_[kPage + i] = wanted[i] = static_cast<uint8_t>(i % 251);
  mprotect(bytes_, kPage, PROT_NONE);
  mprotect(bytes_ + 2 * kPage, kPage, PROT_NONE);
  // Page by page at first, and then as planned.
  for (int round = 0; round < 2; ++round) {
    self_.Begin(Step::kChains);
    std::vector<uint8_t> got(kPage);
    EXPECT_TRUE(self_.Read(reinterpret_cast<uint64_t>(bytes_ + kPage), got));
    EXPECT_TRUE(got == wanted);
    EXPECT_EQ(At(kPage - 1), -1);
    EXPECT_EQ(At(2 * kPage), -1);
  }
}

TEST_F(OwnPages, CodeIsNeverOlderThanTheChainThatLedToIt) {
  self_.Begin(Step::kCode);
  EXPECT_EQ(At(2 * kPage), 0);
  self_.Begin(Step::kChains);
  bytes_[2 * kPage] = 7;
  EXPECT_EQ(At(0), 0);  // Not planned, so it is fetched after the code was.
  self_.Begin(Step::kCode);
  EXPECT_EQ(At(2 * kPage), 7);
}

TEST_F(OwnPages, APageThatGoesAwayHidesNoOther) {
  self_.Begin(Step::kChains);
  EXPECT_EQ(At(0) + At(kPage) + At(2 * kPage), 0);
  mprotect(bytes_ + kPage, kPage, PROT_NONE);
  bytes_[2 * kPage] = 7;
  self_.Begin(Step::kChains);
  EXPECT_EQ(At(kPage), -1);
  EXPECT_EQ(At(2 * kPage), 7);
  mprotect(bytes_ + kPage, kPage, PROT_READ);
  self_.Begin(Step::kChains);
  EXPECT_EQ(At(kPage), 0);
}

TEST_F(OwnPages, AMappedFileHasItsBoundsAndOffset) {
  const int file = memfd_create("mapped", 0);
  ASSERT_EQ(
      mmap(bytes_, kPage, PROT_NONE, MAP_SHARED | MAP_FIXED, file, 3 * kPage),
      bytes_);
  close(file);
  const auto start = reinterpret_cast<uint64_t>(bytes_);
  const Mapping wanted = {start, start + kPage, 3 * kPage,
                          "/memfd:mapped (deleted)"};
  EXPECT_EQ(std::ranges::count(self_.Mappings(), wanted), 1);
}

TEST(Pause, StopsTheTargetAndKeepsItsSignals) {
  const Echo echo;
  char state = 0;
  EXPECT_FALSE(WhilePaused(echo.pid(), [&] {
    state = echo.state();
    kill(echo.pid(), SIGUSR1);
  }));
  EXPECT_EQ(state, 't');
  EXPECT_EQ(echo.Next(), 's');
  EXPECT_TRUE(echo.Answers());
}

TEST(Pause, EndsWhenWeAreKilled) {
  const Echo echo;
  const int status = StatusOfChild([&] {
    (void)WhilePaused(echo.pid(), [] { kill(getpid(), SIGKILL); });
    return 0;
  });
  EXPECT_TRUE(WIFSIGNALED(status));
  EXPECT_TRUE(echo.Answers());
}

TEST(Pause, LeavesAStoppedTargetStopped) {
  const Echo echo;
  kill(echo.pid(), SIGSTOP);
  waitpid(echo.pid(), nullptr, WUNTRACED);
  EXPECT_FALSE(WhilePaused(echo.pid(), [] {}));
  // It passes through the running state on its way back to its stop.
  while (echo.state() == 'R' || echo.state() == 't') usleep(100);
  EXPECT_EQ(echo.state(), 'T');
}

TEST(Pause, OfOneThreadEndsOnTime) {
  const Echo echo;
  const auto error = WhileThreadIsPaused(
      echo.pid(), std::chrono::milliseconds(1), [] { return true; },
      [&](const KernelThread&) { EXPECT_TRUE(echo.Answers()); });
  EXPECT_NE(error.value().message.find("over 1 ms"), std::string::npos);
}

TEST(Pause, LeavesAFragileCallAlone) {
  constexpr ssize_t kSize = 1 << 20;
  std::vector<char> bytes(kSize);
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const pid_t target = fork();
  if (target == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(write(ends[1], bytes.data(), kSize) == kSize ? 0 : 1);
  }
  close(ends[1]);
  while (SleepOf(target).value_or(Sleep()).call != SYS_write) usleep(100);
  const std::optional<Sleep> before = SleepOf(target);
  EXPECT_FALSE(WhilePaused(target, [] {}));
  EXPECT_EQ(SleepOf(target), before);
  EXPECT_GT(read(ends[0], bytes.data(), kSize), 0);
  EXPECT_NE(SleepOf(target), before);
  while (read(ends[0], bytes.data(), kSize) > 0) {
  }
  int status = 1;
  waitpid(target, &status, 0);
  EXPECT_EQ(status, 0);
}

// Its last thread calls exec as soon as its first is stopped.
TEST(Pause, LetsAnExecThrough) {
  constexpr size_t kIdle = 300;
  const pid_t target = fork();
  if (target == 0) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (size_t i = 0; i < kIdle; ++i) std::thread(pause).detach();
    std::thread([] {
      while (StatusField(getpid(), "TracerPid") == "0") {
      }
      execlp("sleep", "sleep", "300", nullptr);
    }).detach();
    while (true) pause();
  }
  while (ThreadIds(target).size() < kIdle + 2) usleep(100);
  while (StatusField(target, "Name") != "sleep")
    (void)WhileMostArePaused(target, [](std::span<const KernelThread>) {});
  EXPECT_EQ(kill(target, SIGKILL), 0);
  EXPECT_EQ(waitpid(target, nullptr, 0), target);
}

TEST(Pause, NamesAnotherTracer) {
  const Echo echo;
  std::optional<ReaderError> second;
  EXPECT_FALSE(WhilePaused(echo.pid(),
                           [&] { second = WhilePaused(echo.pid(), [] {}); }));
  EXPECT_NE(second.value().message.find("is tracing it"), std::string::npos);
}

// Of a shell, as a sanitizer's own mappings would take long to go through.
TEST(LiveProcess, TheHeapHasOnlyPagesThatWereWritten) {
  FILE* shell = popen("echo $$; kill -STOP $$", "r");
  std::array<char, 32> line = {};
  ASSERT_NE(std::fgets(line.data(), line.size(), shell), nullptr);
  const pid_t pid = std::stoi(line.data());
  Region stack;
  for (const std::string& each : ReadLines(ProcPath(pid, "maps"))) {
    if (!each.ends_with("[stack]")) continue;
    stack = {std::stoull(each, nullptr, 16),
             std::stoull(each.substr(each.find('-') + 1), nullptr, 16)};
  }
  const std::vector<Region> heap = LiveProcess(pid).Heap().value();
  kill(pid, SIGKILL);
  pclose(shell);
  EXPECT_EQ(std::ranges::count(heap, stack.end, &Region::end), 1);
  EXPECT_EQ(std::ranges::count(heap, stack.start, &Region::start), 0);
}

TEST(LiveProcess, SaysWhenPermissionIsMissing) {
  const Echo echo(/*dumpable=*/false);
  const int status = StatusOfChild([&] {
    constexpr uid_t kNobody = 65534;
    if (getuid() == 0 && setuid(kNobody) != 0) return 2;
    ReaderError error;
    return LiveProcess(echo.pid()).FindRuntime(error) ||
                   error.kind != ReaderError::Kind::kNoPermission
               ? 1
               : 0;
  });
  EXPECT_EQ(status, 0);
}

TEST(LiveProcess, TellsAnotherProgramFromAZombie) {
  const Echo echo;
  ReaderError error;
  EXPECT_FALSE(LiveProcess(echo.pid()).FindRuntime(error));
  EXPECT_EQ(error.kind, ReaderError::Kind::kNotPython);
  kill(echo.pid(), SIGKILL);
  siginfo_t info;
  waitid(P_PID, echo.pid(), &info, WEXITED | WNOWAIT);
  EXPECT_FALSE(LiveProcess(echo.pid()).FindRuntime(error));
  EXPECT_EQ(error.kind, ReaderError::Kind::kGone);
  EXPECT_EQ(WhilePaused(echo.pid(), [] {}).value().kind,
            ReaderError::Kind::kGone);
}

}  // namespace
}  // namespace plumbline::frames
