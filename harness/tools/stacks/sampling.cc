#include "harness/tools/stacks/sampling.h"

#include <unistd.h>

#include <algorithm>
#include <bit>

#include "harness/process/interrupt.h"
#include "harness/tools/stacks/kept_pages.h"
#include "harness/tools/stacks/parked_greenlets.h"
#include "harness/tools/stacks/watch.h"
#include "plumbline/frames_inspect.h"
#include "plumbline/frames_linux.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr double kSecondsOfTries = 2;
constexpr std::chrono::milliseconds kLongestPause(80);
constexpr int kMostListings = 100;
constexpr int kLooksAtGreenlets = 32;

// It passes on no Step, so a LiveProcess behind it keeps no pages.
class PlainMemory final : public frames::Memory {
 public:
  explicit PlainMemory(frames::Memory& first) : current(&first) {}
  bool Read(uint64_t address, std::span<uint8_t> out) override {
    return current->Read(address, out);
  }
  frames::Memory* current;
};

// One look at a thread.
struct Look {
  StackReading reading;
  bool saw_greenlets = true;
  std::optional<StackCopy> stack;
  std::vector<std::vector<uint64_t>> evaluations;  // For each state.
  std::optional<Unwound> unwound;
  std::vector<std::optional<NativeStack>> native;  // For each state.
  bool still = false;                              // It did not move meanwhile.
  bool paused = false;
  double time = Now();
};

// One of the kernel's threads. It has a state in each interpreter it is in.
struct Runner {
  std::vector<frames::Thread> states;
  frames::KernelThread kernel;  // With the id 0 if there is none.
  std::optional<Look> look;
  bool settled = false;
  Watch watch;
  std::string why_not_paused;
};

class ThreadSampler {
 public:
  ThreadSampler(const SampleSource& source, const CaptureOptions& options)
      : source_(source), python_(source.python), options_(options) {
    if (options.native) {
      unwinder_.emplace(memory_, source.mappings, source.file_of,
                        options.debug_search);
    }
  }

  frames::Snapshot Take() {
    if (options_.greenlets) FindGreenlets();
    // Short-lived threads must not wait for the kernel's whole list.
    const std::vector<frames::KernelThread> earlier = source_.threads({});
    const StackReading list = List();
    MakeRunners(list.sample().threads, source_.threads(earlier));
    frames::Snapshot joined;
    TryUnsettled();
    for (double deadline = Now() + kSecondsOfTries;; TryUnsettled()) {
      const bool late = !source_.live || Now() > deadline;
      if (!late && !AllSettled()) {
        usleep(100);
        continue;
      }
      // Either of these may find that a thread needs another look.
      const double start = Now();
      NameNativeFrames();
      joined = Join(list);
      deadline += Now() - start;
      if (late || AllSettled()) break;
    }
    if (runners_.empty() && !list.sample().fault) {
      throw InputError(source_.name +
                       " has no Python threads: its interpreter has not "
                       "started, or has shut down");
    }
    for (const Runner& runner : runners_) Describe(runner);
    return Record(joined);
  }

 private:
  void FindGreenlets() {
    std::string why_not;
    auto found = frames::FindGreenlets(memory_, python_.layout, List().sample(),
                                       source_.heap(), why_not);
    if (!found) throw InputError("--greenlets: " + Printable(why_not));
    parked_.emplace(python_, memory_, std::move(*found));
    parked_->Look();
  }

  // With no frames. A thread that ends meanwhile can hide those behind it.
  [[nodiscard]] StackReading List() {
    uint64_t oldest = 0;
    for (int tries = 1;; ++tries) {
      StackReading list(python_, memory_, &frames::Walker::Walk, {.frames = 0});
      const frames::Sample& sample = list.sample();
      const uint64_t last =
          sample.threads.empty() ? 0 : sample.threads.back().state;
      if (!source_.live || tries == kMostListings ||
          (std::exchange(oldest, last) == last && !sample.fault))
        return list;
    }
  }

  void MakeRunners(std::span<const frames::Thread> states,
                   std::span<const frames::KernelThread> kernel) {
    std::map<int32_t, frames::KernelThread> by_id;
    for (const frames::KernelThread& each : kernel) by_id[each.id] = each;
    Identify(memory_, python_.layout, states, kernel, details_);
    std::map<int32_t, Runner*> known;
    // A GIL can change hands between two reads.
    KeptPages gil(memory_);
    for (const frames::Thread& state : states) {
      ThreadDetails& details = details_.threads[state.state];
      if (details.gone) continue;
      details.holds_gil =
          HoldsGil(gil, python_.layout, python_.runtime.address, state);
      const int32_t id = details.native_id.value_or(0);
      if (id == 0 || !known.contains(id))
        known[id] = &runners_.emplace_back(Runner{.kernel = by_id[id]});
      known[id]->states.push_back(state);
    }
  }

  static StackReading::Walk WalkOf(const Runner& runner) {
    return [&](frames::Walker& walker,
               frames::Memory& memory) -> const frames::Sample& {
      return walker.WalkAgain(memory, runner.states);
    };
  }

  Look LookAt(const Runner& runner, const std::optional<Registers>& registers) {
    Look look = {StackReading(python_, source_.paged, WalkOf(runner))};
    if (parked_) look.saw_greenlets = parked_->Look();
    if (!unwinder_ || !registers) return look;
    look.stack.emplace(memory_, *registers, runner.states[0].thread_id);
    for (const frames::Thread& state : look.reading.sample().threads) {
      look.evaluations.push_back(
          EvaluationAddresses(memory_, python_.layout, state));
    }
    return look;
  }

  // Two walkers, which each read a stack five times, must both find the same.
  // A greenlet that keeps switching is missed by any one look at which it runs.
  bool IsConfirmed(const Runner& runner, const Look& look) {
    const std::vector<frames::Thread>& states = look.reading.sample().threads;
    const auto agrees = [&] {
      frames::Walker walker = python_.NewWalker();
      return std::equal(states.begin(), states.end(),
                        WalkOf(runner)(walker, source_.paged).threads.begin(),
                        SameStack);
    };
    if (!look.reading.sample().whole() || !agrees()) return false;
    for (int i = 0; parked_ && i < kLooksAtGreenlets; ++i) {
      if (!parked_->Look()) return false;
    }
    return agrees();
  }

  // What was read of a state that has been freed is no thread's stack.
  bool HasEnded(const Runner& runner) {
    const frames::Layout::Thread& fields = python_.layout.thread;
    const auto differs = [&](uint64_t state, frames::Offset field,
                             uint64_t then) {
      std::array<uint8_t, 8> now{};
      return field != frames::kAbsent && (!memory_.Read(state + field, now) ||
                                          std::bit_cast<uint64_t>(now) != then);
    };
    return source_.live &&
           ((runner.kernel.id != 0 &&
             !Exists(Format("/proc/{}", runner.kernel.id))) ||
            std::ranges::any_of(runner.states, [&](const auto& each) {
              return differs(each.state, fields.id, each.thread_id) ||
                     differs(each.state, fields.native_id,
                             each.native_thread_id);
            }));
  }

  // A torn look is better than none, unless it has strayed into other data.
  void Keep(Look look, Runner& runner) {
    const auto worth = [](const Look& each) {
      return each.still ? 2 + int{each.stack || each.unwound}
                        : int{each.reading.sample().whole()};
    };
    if (HasEnded(runner)) {
      runner.settled = true;
      if (runner.look && !runner.look->still) runner.look.reset();
      for (const frames::Thread& state : runner.states)
        details_.threads[state.state].gone = !runner.look;
    } else if (worth(look) >= (runner.look ? worth(*runner.look) : 1)) {
      if (look.still && look.stack)
        look.unwound = unwinder_->Unwind(*look.stack);
      look.stack.reset();
      runner.settled =
          look.still && look.saw_greenlets &&
          (look.unwound || !options_.native || runner.kernel.id == 0);
      runner.look = std::move(look);
    }
  }

  void TryUnsettled() {
    ThrowIfInterrupted();
    for (Runner& runner : runners_) {
      if (runner.settled) continue;
      if (source_.live) {
        Try(runner);
        continue;
      }
      Look look = LookAt(runner, RegistersOf(runner.kernel));
      look.still = true;
      Keep(std::move(look), runner);
    }
    runners_.remove_if(
        [](const Runner& each) { return each.settled && !each.look; });
  }

  void Try(Runner& runner) {
    const pid_t id = runner.kernel.id;
    const auto sleep = id == 0 ? std::nullopt : frames::SleepOf(id);
    Look look = LookAt(
        runner, sleep ? std::optional(RegistersOf(*sleep)) : std::nullopt);
    const bool slept = sleep && frames::SleepOf(id) == sleep;
    if (!slept) look.stack.reset();
    look.still = slept || IsConfirmed(runner, look);
    const double time = look.time;
    Keep(std::move(look), runner);
    if (runner.look && runner.look->time == time && runner.look->unwound &&
        !runner.look->unwound->problem.empty()) {
      // The other registers may get further.
      runner.settled &= sleep->fragile;
      if (sleep->fragile)
        runner.look->unwound->problem += Format(
            "; only two registers are known, as a stop would disturb its "
            "system call, number {}",
            sleep->call);
    }
    if (runner.settled || !options_.pause || id == 0) return;
    if (runner.watch.HasBegun() && !(sleep && sleep->fragile)) {
      if (!runner.watch.IsOver()) return;
      TryPaused(runner);
    }
    runner.watch.Restart(id);
  }

  void TryPaused(Runner& runner) {
    const auto holds_gil = [&] {
      return std::ranges::any_of(runner.states, [&](const auto& each) {
        return HoldsGil(memory_, python_.layout, python_.runtime.address, each)
            .value_or(false);
      });
    };
    std::optional<Look> look;
    runner.why_not_paused =
        Format("thread {} was not stopped, as it may be in a system call",
               runner.kernel.id);
    const auto refusal = frames::WhileThreadIsPaused(
        runner.kernel.id, kLongestPause, runner.watch.MayStop(holds_gil),
        [&](const frames::KernelThread& thread) {
          if (!thread.registers.empty())
            look = LookAt(runner, RegistersOf(thread));
        });
    if (refusal || look)
      runner.why_not_paused = refusal ? refusal->message : "";
    // A stop can fall where a call is half made.
    if (refusal || !look || !look->reading.sample().whole()) return;
    look->still = look->paused = true;
    Keep(std::move(*look), runner);
  }

  // It is slow, so it waits until no thread does.
  void NameNativeFrames() {
    for (Runner& runner : runners_) {
      if (!runner.look || !runner.look->unwound || !runner.look->native.empty())
        continue;
      Look& look = *runner.look;
      look.native = unwinder_->Name(*look.unwound, look.evaluations);
      // A stop can also fall where C has entered the interpreter only in part.
      for (size_t i = 0; i < look.native.size(); ++i) {
        if (look.paused && look.native[i] && look.unwound->problem.empty() &&
            !Interleave(*look.native[i], look.reading.sample().threads[i])
                 .why_not.empty())
          runner.settled = false;
      }
    }
  }

  [[nodiscard]] bool AllSettled() const {
    return std::ranges::all_of(runners_,
                               [](const Runner& each) { return each.settled; });
  }

  // One memory that has every stack. A later look may have met an address that
  // an earlier one had, in new use; then that earlier one is taken again.
  frames::Snapshot Join(const StackReading& list) {
    std::multimap<double, Runner*, std::greater<>> newest_first;
    for (Runner& runner : runners_) {
      if (runner.look) newest_first.emplace(runner.look->time, &runner);
    }
    frames::Snapshot joined;
    const auto add = [&](const StackReading& each) {
      joined.reads.insert(each.memory().reads.begin(),
                          each.memory().reads.end());
    };
    for (const auto& [time, runner] : newest_first) add(runner->look->reading);
    add(list);
    frames::Replay memory(joined);
    frames::Walker walker = python_.NewWalker({.confirm = false});
    for (const auto& [time, runner] : newest_first) {
      const auto& states = runner->look->reading.sample().threads;
      if (!std::equal(states.begin(), states.end(),
                      WalkOf(*runner)(walker, memory).threads.begin(),
                      SameStack))
        runner->settled = runner->look->still = false;
    }
    return joined;
  }

  void Describe(const Runner& runner) {
    const bool still = runner.look && runner.look->still;
    if (!runner.settled && !runner.why_not_paused.empty())
      PrintNote(Printable(runner.why_not_paused));
    for (size_t i = 0; i < runner.states.size(); ++i) {
      ThreadDetails& details = details_.threads[runner.states[i].state];
      details.changed = !still;
      if (still && !runner.look->native.empty()) {
        details.native = runner.look->native[i];
      } else if (options_.native && (!still || runner.kernel.id != 0)) {
        details.native = {.problem = "the thread would not hold still"};
      } else if (options_.native &&
                 runner.look->reading.sample().threads[i].evaluations > 0) {
        details.native = {.problem = "the kernel has no such thread"};
      }
    }
  }

  // Walks as PrintSample will, so that the snapshot has just what that reads.
  frames::Snapshot Record(const frames::Snapshot& joined) {
    PlainMemory memory = memory_;
    frames::Recorder recorder(memory, python_.runtime);
    std::string unused;
    std::ignore = LayoutOf(recorder, python_.runtime, unused);
    frames::Replay threads(joined);
    memory.current = &threads;
    frames::Walker walker = python_.NewWalker();
    const frames::Sample& sample = walker.Walk(recorder);
    if (parked_) {
      if (!AllSettled() && !parked_->Look(/*keep_faults=*/true))
        details_.greenlets_problem = "some would not hold still";
      details_.greenlets.emplace();
      for (const auto& [reading, leaves] : std::move(*parked_).Finish(sample)) {
        frames::Replay batch(reading.memory());
        memory.current = &batch;
        frames::Walker its_own = python_.NewWalker();
        WalkParked(its_own, recorder, leaves);
        details_.greenlets->push_back(leaves);
      }
    }
    frames::Snapshot snapshot = std::move(recorder).Finish();
    snapshot.annex = ToAnnex(details_);
    return snapshot;
  }

  const SampleSource& source_;
  const Interpreter& python_;
  const CaptureOptions& options_;
  PlainMemory memory_{source_.memory};
  std::optional<Unwinder> unwinder_;
  std::optional<ParkedGreenlets> parked_;
  std::list<Runner> runners_;
  Details details_;
};

}  // namespace

frames::Snapshot TakeSample(const SampleSource& source,
                            const CaptureOptions& options) {
  return ThreadSampler(source, options).Take();
}

}  // namespace plumbline::harness
