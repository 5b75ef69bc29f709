#include <algorithm>
#include <array>

#include "chains.h"
#include "codes.h"
#include "plumbline/frames.h"

namespace plumbline::frames {
namespace {

struct FaultText {
  const char* name;
  const char* description;
};

constexpr std::array<FaultText, 10> kFaultTexts = {{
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
}};
static_assert(kFaultTexts.size() ==
              static_cast<size_t>(FaultKind::kChanged) + 1);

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

  const Sample& Walk(Memory& memory) {
    memory.Begin(Memory::Step::kChains);
    chain_reader_.Read(memory, chains_);
    memory.Begin(Memory::Step::kCode);
    code_reader_.BeginSample();
    sample_.fault = chains_.fault;
    sample_.threads.resize(chains_.threads.size());
    for (size_t i = 0; i < chains_.threads.size(); ++i) {
      Thread& thread = sample_.threads[i];
      thread.fault = Resolve(memory, chains_.threads[i], thread);
    }
    if (confirm_) Confirm(memory);
    return sample_;
  }

 private:
  MaybeFault Resolve(Memory& memory, const Chain& chain, Thread& thread) {
    thread.interpreter_id = chain.interpreter_id;
    thread.thread_id = chain.thread_id;
    thread.native_thread_id = chain.native_thread_id;
    thread.frames.clear();
    thread.evaluations = 0;
    for (const Link& link : chain.links) {
      if (link.runs_code()) {
        Frame frame;
        frame.evaluation = thread.evaluations;
        bool shown = false;
        if (auto fault = code_reader_.Resolve(memory, link, frame, shown)) {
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

  // A frame keeps its code alive. So if a chain is the same before and after
  // its code objects were read, they were alive in between.
  void Confirm(Memory& memory) {
    const bool check_code = code_reader_.saw_news();
    memory.Begin(check_code ? Memory::Step::kChains
                            : Memory::Step::kLastChains);
    chain_reader_.Read(memory, again_);
    if (check_code) {
      memory.Begin(Memory::Step::kCode);
      code_reader_.BeginConfirming();
    }

    std::unordered_map<uint64_t, const Chain*> by_address;
    for (const Chain& chain : again_.threads) {
      by_address[chain.address] = &chain;
    }
    for (size_t i = 0; i < chains_.threads.size(); ++i) {
      const Chain& chain = chains_.threads[i];
      const auto second = by_address.find(chain.address);
      MaybeFault& fault = sample_.threads[i].fault;
      if (!fault &&
          (second == by_address.end() || !SameCalls(chain, *second->second) ||
           (check_code && !SameCode(memory, chain)))) {
        fault = Fault{FaultKind::kChanged, chain.address};
      }
      if (second != by_address.end()) by_address.erase(second);
    }
    // A list read while a thread left it can skip the threads behind that one.
    for (const Chain& chain : again_.threads) {
      if (!sample_.fault && by_address.contains(chain.address)) {
        sample_.fault = Fault{FaultKind::kChanged, chain.address};
      }
    }
  }

  bool SameCode(Memory& memory, const Chain& chain) {
    return std::all_of(
        chain.links.begin(), chain.links.end(), [&](const Link& link) {
          return !link.runs_code() || code_reader_.Confirm(memory, link);
        });
  }

  Layout layout_;
  bool confirm_;
  ChainReader chain_reader_;
  CodeReader code_reader_;
  Chains chains_;
  Chains again_;
  Sample sample_;
};

Walker::Walker(const Layout& layout, uint64_t runtime_address,
               const Options& options)
    : state_(std::make_unique<State>(layout, runtime_address, options)) {}
Walker::Walker(Walker&&) noexcept = default;
Walker& Walker::operator=(Walker&&) noexcept = default;
Walker::~Walker() = default;

const Sample& Walker::Walk(Memory& memory) { return state_->Walk(memory); }

}  // namespace plumbline::frames
