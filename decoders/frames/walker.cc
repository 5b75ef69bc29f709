#include <algorithm>
#include <array>
#include <unordered_map>

#include "chains.h"
#include "codes.h"
#include "plumbline/frames.h"

namespace plumbline::frames {
namespace {

struct FaultText {
  const char* name;
  const char* description;
};

constexpr std::array<FaultText, 11> kFaultTexts = {{
    {"unreadable", "memory could not be read"},
    {"wrong_type", "a pointer leads to the wrong kind of object"},
    {"bad_owner", "a frame has an owner that no running frame has"},
    {"bad_offset", "a frame's instruction is outside its code"},
    {"bad_string", "a name is not a valid string"},
    {"bad_line_table", "a line table is malformed"},
    {"cycle", "a list leads back into itself"},
    {"over_limit", "a size or depth is over the limit"},
    {"cut_short", "the chain of frames ends before its root"},
    {"changed", "the stack changed while it was read"},
    {"half_linked", "the interpreter was in the middle of a call"},
}};
static_assert(kFaultTexts.size() ==
              static_cast<size_t>(FaultKind::kHalfLinked) + 1);

}  // namespace

const char* Name(FaultKind kind) noexcept {
  return kFaultTexts[static_cast<size_t>(kind)].name;
}

const char* Describe(FaultKind kind) noexcept {
  return kFaultTexts[static_cast<size_t>(kind)].description;
}

bool Sample::whole() const noexcept {
  return !fault && std::none_of(threads.begin(), threads.end(),
                                [](const Thread& t) { return t.fault; });
}

class Walker::State {
 public:
  State(const Layout& layout, uint64_t runtime, const Options& options)
      : layout_(layout),
        confirm_(options.confirm),
        chain_reader_(layout_, runtime, options.limits),
        code_reader_(layout_, options.limits) {}

  // A frame keeps its code alive. So if a chain is the same before and after
  // its code objects were read, they were alive in between. Code can also be
  // replaced at the same address, so what is new must be seen twice.
  const Sample& Walk(Memory& memory, auto read_chains, bool running = false) {
    const auto read = [&](Memory::Step step, Chains& chains) {
      memory.Begin(step);
      read_chains(chain_reader_, chains);
      // A reading that breaks off says nothing of the root end.
      for (Chain& chain : chains.threads) {
        for (int i = 0; running && MayBeBroken(chain) && i < kRereadings; ++i) {
          memory.Begin(step);
          chain_reader_.Reread(memory, chain);
        }
      }
    };
    code_reader_.Trim();
    read(Memory::Step::kChains, first_);
    const bool news = ResolveAll(memory, first_, /*news_is_fault=*/false);
    if (!confirm_) return sample_;

    read(news ? Memory::Step::kChains : Memory::Step::kLastChains, second_);
    if (news) ResolveAll(memory, second_, /*news_is_fault=*/true);
    Chains& shown = news ? second_ : first_;
    Chains& spare = news ? first_ : second_;
    steady_.assign(shown.threads.size(), running ? SIZE_MAX : 0);
    Compare(shown, spare);
    // Two readings of a tight loop can be torn alike. A stack that was whole in
    // the last sample has had its further readings.
    for (int i = 0; i < kFurtherReadings && HasNewStack(shown); ++i) {
      read(Memory::Step::kLastChains, spare);
      Compare(shown, spare);
    }
    for (size_t i = 0; i < shown.threads.size(); ++i) {
      Thread& thread = sample_.threads[i];
      if (thread.fault && steady_[i] > 0)
        KeepCallers(memory, shown.threads[i], steady_[i], thread);
      shown.threads[i].fault = thread.fault;
    }
    std::swap(last_, shown);
    return sample_;
  }

 private:
  static constexpr int kFurtherReadings = 3;
  static constexpr int kRereadings = 8;

  // On 3.10, a leaf that has ended since it was found has no caller, and would
  // pass for a whole stack. One that was the last sample's has had its
  // readings.
  [[nodiscard]] bool MayBeBroken(const Chain& chain) const {
    return chain.fault ||
           (Has(layout_.frame.instruction_index) && chain.links.size() == 1 &&
            std::none_of(
                last_.threads.begin(), last_.threads.end(),
                [&](const Chain& old) { return SameCalls(chain, old); }));
  }

  [[nodiscard]] bool HasNewStack(const Chains& shown) const {
    for (size_t i = 0; i < shown.threads.size(); ++i) {
      if (sample_.threads[i].fault
              ? steady_[i] > 0
              : i >= last_.threads.size() ||
                    !SameCalls(shown.threads[i], last_.threads[i]))
        return true;
    }
    return false;
  }

  // Cuts both to the `steady` links at the root end, or to fewer if the code of
  // one of those is unsound or was seen only once.
  void KeepCallers(Memory& memory, Chain& chain, size_t steady,
                   Thread& thread) {
    auto link = chain.links.rbegin();
    for (const uint64_t news = code_reader_.news(); steady > 0;
         --steady, ++link) {
      Frame frame;
      bool shown = false;
      if (link->runs_code() &&
          (code_reader_.Resolve(memory, chain.interpreter_id, *link, frame,
                                shown) ||
           code_reader_.news() != news))
        break;
    }
    chain.links.erase(chain.links.begin(), link.base());
    thread.callers_only =
        !Resolve(memory, chain, thread) && !thread.frames.empty();
  }

  // Fills the sample, and returns true if any code was new.
  bool ResolveAll(Memory& memory, const Chains& chains, bool news_is_fault) {
    memory.Begin(Memory::Step::kCode);
    code_reader_.BeginPass();
    sample_.fault = chains.fault;
    sample_.threads.resize(chains.threads.size());
    bool any_news = false;
    for (size_t i = 0; i < chains.threads.size(); ++i) {
      const uint64_t news_before = code_reader_.news();
      Thread& thread = sample_.threads[i];
      thread.fault = Resolve(memory, chains.threads[i], thread);
      if (code_reader_.news() == news_before) continue;
      any_news = true;
      if (news_is_fault) MarkChanged(thread.fault, chains.threads[i]);
    }
    return any_news;
  }

  MaybeFault Resolve(Memory& memory, const Chain& chain, Thread& thread) {
    thread.interpreter_id = chain.interpreter_id;
    thread.thread_id = chain.thread_id;
    thread.native_thread_id = chain.native_thread_id;
    thread.state = chain.address;
    thread.root = 0;
    thread.callers_only = false;
    thread.frames.clear();
    thread.evaluations = 0;
    for (const Link& link : chain.links) {
      if (link.runs_code()) {
        thread.root = link.address;
        Frame frame;
        frame.evaluation = thread.evaluations;
        bool shown = false;
        if (auto fault = code_reader_.Resolve(memory, chain.interpreter_id,
                                              link, frame, shown)) {
          return fault;
        }
        if (shown) thread.frames.push_back(frame);
      }
      if (link.ends_evaluation) {
        if (!thread.frames.empty()) thread.frames.back().entry = true;
        ++thread.evaluations;
      }
    }
    return chain.fault;
  }

  // `shown` is the reading that the sample was made from.
  void Compare(const Chains& shown, const Chains& other) {
    std::unordered_map<uint64_t, const Chain*> unmatched;
    for (const Chain& chain : other.threads) unmatched[chain.address] = &chain;
    for (size_t i = 0; i < shown.threads.size(); ++i) {
      const Chain& chain = shown.threads[i];
      const auto match = unmatched.extract(chain.address);
      steady_[i] = std::min(steady_[i],
                            match ? SharedCallers(chain, *match.mapped()) : 0);
      if (!match || !SameCalls(chain, *match.mapped())) {
        MarkChanged(sample_.threads[i].fault, chain);
      }
    }
    // A list read while a thread leaves it can skip the threads behind it.
    for (const Chain& chain : other.threads) {
      if (unmatched.contains(chain.address)) MarkChanged(sample_.fault, chain);
    }
  }

  static void MarkChanged(MaybeFault& fault, const Chain& chain) {
    if (!fault) fault = Fault{FaultKind::kChanged, chain.address};
  }

  Layout layout_;
  bool confirm_;
  ChainReader chain_reader_;
  CodeReader code_reader_;
  Chains first_;
  Chains second_;
  Chains last_;
  // For each thread, the links at its root end that all readings have shared.
  std::vector<size_t> steady_;
  Sample sample_;
};

Walker::Walker(const Layout& layout, uint64_t runtime_address,
               const Options& options)
    : state_(std::make_unique<State>(layout, runtime_address, options)) {}
Walker::Walker(Walker&&) noexcept = default;
Walker& Walker::operator=(Walker&&) noexcept = default;
Walker::~Walker() = default;

const Sample& Walker::Walk(Memory& memory) {
  return state_->Walk(memory, [&](ChainReader& reader, Chains& chains) {
    reader.Read(memory, chains);
  });
}

const Sample& Walker::WalkRunning(Memory& memory) {
  return state_->Walk(
      memory,
      [&](ChainReader& reader, Chains& chains) { reader.Read(memory, chains); },
      /*running=*/true);
}

const Sample& Walker::WalkAgain(Memory& memory,
                                std::span<const Thread> threads) {
  return state_->Walk(memory, [&](ChainReader& reader, Chains& chains) {
    reader.ReadAgain(memory, threads, chains);
  });
}

const Sample& Walker::WalkParked(Memory& memory,
                                 std::span<const uint64_t> leaves) {
  return state_->Walk(memory, [&](ChainReader& reader, Chains& chains) {
    reader.ReadParked(memory, leaves, chains);
  });
}

}  // namespace plumbline::frames
