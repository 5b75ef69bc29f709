#include "harness/symbolize/call_sites.h"

#include <algorithm>
#include <map>
#include <set>

#include "harness/process/interrupt.h"

namespace plumbline::harness {
namespace {

// The reasons for which a true caller is at no call.
class Excuses {
 public:
  explicit Excuses(Binary& binary) : binary_(binary) {}

  bool Cover(uint64_t callee, uint64_t caller) {
    const auto [entry, is_new] = known_.try_emplace({callee, caller});
    if (!is_new) return entry->second;
    ThrowIfInterrupted();
    const std::vector<SourceFrame> outer = binary_.InlineChain(caller);
    AddMarks(binary_.InlineChain(callee));
    if (!outer.empty() && outer.back().is_go &&
        searched_.insert(outer.back().name).second)
      AddMarksOfCalls(caller, outer.back().name);
    return entry->second = marks_.contains(caller) || IsMadeUp(caller) ||
                           IsMadeUp(callee) || IsLoaded(caller);
  }

 private:
  // A coroutine's trampoline makes its own return address.
  bool IsLoaded(uint64_t address) {
    if (!loaded_) loaded_ = binary_.code().LoadedAddresses();
    const auto next = std::ranges::lower_bound(*loaded_, address);
    return next != loaded_->end() && *next - address <= 1;
  }

  // A frame that the kernel or a runtime pushes is at no call, and nor is the
  // one that it interrupted. Stepping back may have left its function.
  bool IsMadeUp(uint64_t address) {
    static const std::set<std::string_view> names = {
        "__restore_rt",     "__start_context", "runtime.asyncPreempt",
        "runtime.sigpanic", "runtime.goexit",  "runtime.systemstack_switch"};
    for (const uint64_t at : {address, address + 1}) {
      for (const SourceFrame& frame : binary_.FramesAt(at)) {
        if (names.contains(frame.name) || frame.name.starts_with("runtime._"))
          return true;
      }
    }
    return false;
  }

  void AddMarks(const std::vector<SourceFrame>& chain) {
    for (const SourceFrame& frame : chain) {
      if (frame.mark) marks_.insert(*frame.mark);
    }
  }

  // Go leaves out a call that an inlined wrapper makes, and lists its mark.
  void AddMarksOfCalls(uint64_t inside, const std::string& function) {
    for (const int64_t step : {-1, 1}) {
      for (uint64_t at = inside; binary_.LinkedAddress(at, {}); at += step) {
        if (!binary_.code().StartsCall(at)) continue;
        const std::vector<SourceFrame> chain = binary_.InlineChain(at);
        if (chain.empty() || chain.back().name != function) break;
        AddMarks(chain);
      }
    }
  }

  Binary& binary_;
  std::map<std::pair<uint64_t, uint64_t>, bool> known_;
  std::set<std::string> searched_;
  std::set<uint64_t> marks_;
  std::optional<std::vector<uint64_t>> loaded_;
};

// Where direct calls can lead. It follows both jumps and calls, as a stack
// lacks the frames of tail calls, and may lack those that have no frame
// pointer.
class Reach {
 public:
  explicit Reach(Binary& binary) : binary_(binary) {}

  bool RulesOut(uint64_t callee, uint64_t caller) {
    const std::optional<Extent> goal = binary_.ExtentAt(callee);
    // An inline parent may be listed as a caller.
    if (!goal || caller - goal->start < goal->size) return false;
    const auto [entry, is_new] = known_.try_emplace({goal->start, caller});
    if (is_new)
      entry->second = Misses(binary_.code().CallTargets(caller), *goal);
    return entry->second;
  }

 private:
  bool Misses(std::vector<uint64_t> targets, Extent goal) {
    ThrowIfInterrupted();
    std::set<uint64_t> seen;
    for (size_t i = 0; i < targets.size(); ++i) {
      const std::optional<Extent> function = binary_.ExtentAt(targets[i]);
      if (!function || function->start == goal.start) return false;
      if (!seen.insert(function->start).second) continue;
      // Assembly may run on into the next function, or jump short into its
      // middle, and Go's runtime makes up calls.
      const auto chain = binary_.InlineChain(function->start);
      if (chain.empty() || chain.back().start_line == 0 || chain.back().is_go)
        return false;
      const auto branches =
          binary_.code().Branches(function->start, function->size);
      if (!branches) return false;
      for (const auto& [target, is_short] : *branches) {
        if (!is_short ||
            binary_.ExtentAt(target).value_or(Extent{}).start == target)
          targets.push_back(target);
      }
    }
    return !targets.empty();
  }

  Binary& binary_;
  std::map<std::pair<uint64_t, uint64_t>, bool> known_;
};

}  // namespace

CallSites FindCallSites(const pprof::Profile& profile, Binary& binary,
                        const std::vector<std::optional<uint64_t>>& addresses) {
  const MachineCode& code = binary.code();
  const std::vector<bool> none(addresses.size());
  CallSites sites = {false, false, none, none, none};
  std::vector<bool> follows = none;
  std::vector<bool> at_call = none;
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (!addresses[i]) continue;
    follows[i] = code.FollowsCall(*addresses[i]);
    // A profiler may step back by one byte, or by the whole call.
    at_call[i] = follows[i] || code.FollowsCall(*addresses[i] + 1) ||
                 code.StartsCall(*addresses[i]);
  }

  Excuses excuses(binary);
  Reach reach(binary);
  int64_t astray_lead = 0;  // Stacks with a caller astray, less those without.
  for (const pprof::Sample& sample : profile.samples) {
    const std::vector<pprof::Index>& stack = sample.locations;
    bool judged = false;
    bool astray = false;
    for (size_t i = 0; i < stack.size(); ++i) {
      (i == 0 ? sites.is_leaf : sites.is_caller)[stack[i]] = true;
      // Under other code, such as the kernel's, a frame may be at any address.
      if (i == 0 || !addresses[stack[i - 1]] || !addresses[stack[i]] ||
          !code.ShowsCalls())
        continue;
      const uint64_t callee = *addresses[stack[i - 1]];
      const uint64_t caller = *addresses[stack[i]];
      const bool fits = at_call[stack[i]] && !reach.RulesOut(callee, caller);
      if (!fits && excuses.Cover(callee, caller)) continue;
      judged = true;
      astray |= !fits;
    }
    if (judged) astray_lead += astray ? 1 : -1;
  }
  sites.of_another_build = astray_lead > 0;
  sites.of_this_build = astray_lead < 0;

  int64_t return_lead = 0;
  bool leaves_return = true;
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (sites.is_caller[i] && at_call[i]) return_lead += follows[i] ? 1 : -1;
    if (sites.is_leaf[i] && addresses[i]) leaves_return &= follows[i];
  }
  if (return_lead > 0) {
    sites.is_return_address = std::move(follows);
    sites.leaves_return = leaves_return;
  }
  return sites;
}

void CallSites::RequireBuildOf(const Binary& binary) const {
  if (!of_another_build) return;
  binary.Fail(
      "it does not match the profile, whose addresses seem to be of another "
      "build: most stacks have a caller that is at no call here, or at one "
      "that cannot lead to its callee. A build id in the profile's mapping "
      "would settle it");
}

}  // namespace plumbline::harness
