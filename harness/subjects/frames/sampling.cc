#include "harness/subjects/frames/sampling.h"

#include <unistd.h>

#include <algorithm>

#include "harness/process/interrupt.h"
#include "harness/subjects/frames/identity.h"
#include "harness/subjects/frames/kept_pages.h"
#include "harness/subjects/frames/parked_greenlets.h"
#include "plumbline/frames_inspect.h"
#include "plumbline/frames_linux.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr double kSecondsOfTries = 2;
// How long a thread must be seen in no fragile call before it is stopped.
constexpr double kSecondsOfWatching = 0.1;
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
  std::vector<std::optional<NativeStack>> native;  // The same.
  bool unwound_to_root = true;
  bool still = false;  // It did not move meanwhile.
  double time = Now();
};

// One of the kernel's threads. It has a state in each interpreter it is in.
struct Runner {
  std::vector<frames::Thread> states;
  frames::KernelThread kernel;  // With the id 0 if there is none.
  std::optional<Look> look;
  bool settled = false;
  double watched_since = Now();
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
    const StackReading list = List();
    MakeRunners(list.sample().threads);
    frames::Snapshot joined;
    for (std::optional<double> deadline;; usleep(100)) {
      ThrowIfInterrupted();
      for (Runner& runner : runners_) {
        if (!runner.settled) Try(runner);
      }
      DropEnded();
      if (!deadline) deadline = Now() + kSecondsOfTries;
      const bool late = !source_.live || Now() > *deadline;
      if (late || AllSettled()) joined = Join(list);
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

  void MakeRunners(std::span<const frames::Thread> states) {
    std::map<int32_t, frames::KernelThread> by_id;
    const std::vector<frames::KernelThread> kernel = source_.threads();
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

  // A torn look is better than none, unless it has strayed into other data.
  void Keep(Look look, Runner& runner, const std::string& excuse = "") {
    if (!look.still &&
        (!look.reading.sample().whole() || (runner.look && runner.look->still)))
      return;
    if (look.still && look.stack) {
      Unwound unwound = unwinder_->Unwind(*look.stack);
      look.unwound_to_root = unwound.problem.empty();
      if (!look.unwound_to_root) unwound.problem += excuse;
      look.native = unwinder_->Name(unwound, look.evaluations);
    }
    look.stack.reset();
    runner.settled = look.still && look.saw_greenlets;
    runner.look = std::move(look);
  }

  void Try(Runner& runner) {
    const pid_t id = runner.kernel.id;
    if (!source_.live) {
      Look look = LookAt(runner, RegistersOf(runner.kernel));
      look.still = true;
      return Keep(std::move(look), runner);
    }
    const auto sleep = id == 0 ? std::nullopt : frames::SleepOf(id);
    if (sleep && sleep->fragile) runner.watched_since = Now();
    Look look = LookAt(
        runner, sleep ? std::optional(RegistersOf(*sleep)) : std::nullopt);
    const bool slept = sleep && frames::SleepOf(id) == sleep;
    look.still =
        slept || ((!options_.native || id == 0) && IsConfirmed(runner, look));
    Keep(std::move(look), runner,
         slept && sleep->fragile
             ? Format("; only two registers are known, as a stop would disturb "
                      "its system call {}",
                      sleep->call)
             : "");
    // The other registers may get further.
    if (slept && !sleep->fragile && !runner.look->unwound_to_root)
      runner.settled = false;
    if (!runner.settled && options_.pause && id != 0 &&
        Now() > runner.watched_since + kSecondsOfWatching)
      TryPaused(runner);
  }

  void TryPaused(Runner& runner) {
    std::optional<Look> look;
    const auto refusal = frames::WhileThreadIsPaused(
        runner.kernel.id, kLongestPause,
        [&](const frames::KernelThread& thread) {
          if (!thread.registers.empty())
            look = LookAt(runner, RegistersOf(thread));
        });
    runner.watched_since = Now();
    if (refusal) runner.why_not_paused = refusal->message;
    // A stop can fall where a call is half made, in Python or in C.
    if (refusal || !look || !look->reading.sample().whole()) return;
    look->still = true;
    Keep(std::move(*look), runner);
    const Look& kept = *runner.look;
    for (size_t i = 0; i < kept.native.size(); ++i) {
      if (kept.native[i] && kept.unwound_to_root &&
          !Interleave(*kept.native[i], kept.reading.sample().threads[i])
               .why_not.empty())
        runner.settled = false;
    }
  }

  // What was read of a state that has been freed is no thread's stack.
  void DropEnded() {
    const StackReading list = List();
    if (list.sample().fault) return;
    std::set<std::array<uint64_t, 3>> alive;
    const auto key = [](const frames::Thread& each) {
      return std::array{each.state, each.thread_id, each.native_thread_id};
    };
    for (const frames::Thread& state : list.sample().threads)
      alive.insert(key(state));
    for (Runner& runner : runners_) {
      const size_t ended = std::erase_if(runner.states, [&](const auto& state) {
        return details_.threads[state.state].gone = !alive.contains(key(state));
      });
      if (ended > 0) runner = {std::move(runner.states), runner.kernel};
    }
    runners_.remove_if([](const Runner& each) { return each.states.empty(); });
  }

  [[nodiscard]] bool AllSettled() const {
    return std::all_of(runners_.begin(), runners_.end(),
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
      } else if (options_.native && !still) {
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
