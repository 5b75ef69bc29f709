// The program that is single-stepped. It runs Scenario once, to bind its
// symbols, prints that function's address, and runs it again after a line of
// input. Each run takes the same path.
#include <link.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <initializer_list>

namespace with_rbp {
int Run(int zero);
}
namespace without_rbp {
int Run(int zero);
}

namespace {

volatile int zero = 0;
bool is_stepped = false;
std::jmp_buf* destination = nullptr;
char text[64];

}  // namespace

// NOLINTBEGIN(cert-err52-cpp,*vfork*,*unix.Vfork)
extern "C" {

void Root(void (*function)());
void NestedStates();
void RestoredRule();
void BasedOn_rbx(), BasedOn_r12(), BasedOn_r13(), BasedOn_r14(), BasedOn_r15();
void Deep(int depth);
void EndsInCall();
void AfterCall();
void FaultsAtOnce();
void WrongOnPurpose();

[[gnu::noinline]] int Work(int number) { return number + 1 + zero; }
[[gnu::noinline]] void Use(void* memory) { asm("" : : "r"(memory) : "memory"); }

[[gnu::noinline]] void NeverReturns() {
  AfterCall();
  std::longjmp(*destination, 1);
}

void OnSignal(int number, siginfo_t* /*info*/, void* context) {
  constexpr int kSizeOfUd2 = 2;
  if (number == SIGSEGV) std::longjmp(*destination, 1);
  static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP] += kSizeOfUd2;
  Work(static_cast<int>(std::time(nullptr)));
}

[[gnu::noinline]] void Throws() {
  const struct Guard {
    ~Guard() { Use(text); }
  } guard;
  if (zero == 0) throw 1;
}

[[gnu::noinline]] void Jumps() {
  std::jmp_buf buffer;  // In the sample, as longjmp's rows point into it.
  destination = &buffer;
  if (setjmp(buffer) == 0) EndsInCall();
  // This faults in the vDSO.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (setjmp(buffer) == 0) std::time(reinterpret_cast<time_t*>(8L + zero));
  FaultsAtOnce();
  try {
    Throws();
  } catch (int) {
    destination = nullptr;
  }
}

[[gnu::noinline]] void CallsLibraries() {
  timespec resolution = {};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  std::snprintf(text, sizeof text, "%g", std::strtod("2.5e40", nullptr));
  std::memcpy(text + 32, text, zero + 24);
  dl_iterate_phdr([](dl_phdr_info*, size_t, void*) { return 1; }, nullptr);
  if (vfork() == 0) _exit(0);
  if (is_stepped) getppid();  // Its first call, through the lazy resolver.
}

void Scenario() {
  with_rbp::Run(zero);
  without_rbp::Run(zero);
  NestedStates();
  RestoredRule();
  for (auto* based :
       {BasedOn_rbx, BasedOn_r12, BasedOn_r13, BasedOn_r14, BasedOn_r15})
    based();
  Deep(100);  // Under the usual limit of 127.
  WrongOnPurpose();
  Jumps();
  CallsLibraries();
  Use(text);
}

}  // extern "C"
// NOLINTEND(cert-err52-cpp,*vfork*,*unix.Vfork)

int main() {
  // A child ends at a moment of its own.
  sigset_t blocked = {};
  sigaddset(&blocked, SIGCHLD);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  for (const int number : {SIGILL, SIGSEGV})
    sigaction(number, &action, nullptr);
  Root(Scenario);
  std::printf("%p\n", reinterpret_cast<void*>(Scenario));
  std::fflush(stdout);
  is_stepped = read(STDIN_FILENO, text, 1) == 1;
  Root(Scenario);
}
