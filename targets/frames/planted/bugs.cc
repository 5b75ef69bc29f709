// Each bug is our walker with a wrong layout, wrong options or a wrong step
// after it, so decoders/ holds no faulty code.
#include "targets/frames/planted/bugs.h"

#include <array>
#include <map>
#include <memory>
#include <string>
#include <utility>

namespace plumbline::targets::frames {
namespace {

using decoder::kAbsent;
using decoder::Layout;
using decoder::Options;

template <void (*kMistake)(Layout&)>
Sampler WithLayout(const Layout& layout, uint64_t runtime,
                   const Options& options) {
  Layout wrong = layout;
  kMistake(wrong);
  return StartOurSampler(wrong, runtime, options);
}

// Each sampler has its own Mistake, which sees every thread of every sample.
template <typename Mistake>
Sampler WithThreads(const Layout& layout, uint64_t runtime,
                    const Options& options) {
  return [ours = StartOurSampler(layout, runtime, options),
          mistake = std::make_shared<Mistake>(Mistake{layout})](
             decoder::Memory& memory) {
    decoder::Sample sample = ours(memory);
    for (decoder::Thread& thread : sample.threads) mistake->Apply(thread);
    return sample;
  };
}

void MissCframeHop(Layout& layout) {
  if (layout.cframe.frame == kAbsent) return;
  layout.thread.frame = layout.thread.cframe;
  layout.cframe.frame = kAbsent;
}

void KeepTag(Layout& layout) { layout.frame.code_tag_bits = 0; }
void ShowIncomplete(Layout& layout) { layout.code.first_traceable = kAbsent; }
void IgnoreCopies(Layout& layout) { layout.frame.bytecode_copy = kAbsent; }

struct ShowShims {
  Layout layout;

  void Apply(decoder::Thread& thread) const {
    if (layout.owner.shim == kAbsent) return;
    std::vector<decoder::Frame> frames;
    for (decoder::Frame frame : thread.frames) {
      const bool entry = std::exchange(frame.entry, false);
      frames.push_back(frame);
      if (!entry) continue;
      frame.function = "<interpreter trampoline>";
      frame.file = "<shim>";
      frame.entry = true;
      frames.push_back(frame);
    }
    thread.frames = frames;
  }
};

struct CacheByAddress {
  Layout layout;
  std::map<uint64_t, std::array<std::string, 2>> names{};

  void Apply(decoder::Thread& thread) {
    for (decoder::Frame& frame : thread.frames) {
      const std::array<std::string, 2> now = {std::string(frame.function),
                                              std::string(frame.file)};
      const auto& cached = names.try_emplace(frame.code, now).first->second;
      frame.function = cached[0];
      frame.file = cached[1];
    }
  }
};

struct TrustNullPrevious {
  Layout layout;

  static void Apply(decoder::Thread& thread) {
    if (thread.fault && thread.fault->kind == decoder::FaultKind::kCutShort) {
      thread.fault.reset();
    }
  }
};

Sampler ReadOnce(const Layout& layout, uint64_t runtime,
                 const Options& options) {
  return StartOurSampler(layout, runtime,
                         {.confirm = false, .limits = options.limits});
}

// Takes the frames before the entry frame, then the entry frame, and then one
// more for the shim, which the walker has already dropped.
MergedStack MergeOvercounting(std::span<const std::string_view> native,
                              const decoder::Thread& thread) {
  const std::vector<decoder::Frame>& frames = thread.frames;
  std::vector<decoder::MergedFrame> merged;
  size_t next = 0;
  for (size_t i = 0; i < native.size(); ++i) {
    if (!decoder::IsEvaluationFunction(native[i])) {
      merged.push_back({false, i});
      continue;
    }
    while (next < frames.size() && !frames[next].entry) {
      merged.push_back({true, next++});
    }
    merged.push_back({true, next++});
    merged.push_back({true, next++});
  }
  if (thread.fault || next != frames.size()) return std::nullopt;
  return merged;
}

constexpr std::array<Bug, 9> kBugs = {{
    {"missed_cframe_hop",
     "Takes the thread's cframe for its current frame (bpo-45637).",
     {WithLayout<MissCframeHop>}},
    {"shim_shown",
     "Shows the frames that mark where C entered the interpreter.",
     {WithThreads<ShowShims>}},
    {"tag_not_masked",
     "Follows a tagged code pointer as it is.",
     {WithLayout<KeepTag>}},
    {"stale_code_cache",
     "Keeps names by the code object's address, which is reused.",
     {WithThreads<CacheByAddress>}},
    {"incomplete_frame_shown",
     "Shows frames that have not reached their first line (py-spy 0.4.2).",
     {WithLayout<ShowIncomplete>}},
    {"bytecode_copy_ignored",
     "Measures a free-threaded frame's offset from the shared bytecode.",
     {WithLayout<IgnoreCopies>}},
    {"cut_stack_called_whole",
     "Takes a generator that has just yielded for the root.",
     {WithThreads<TrustNullPrevious>}},
    {"read_once",
     "Joins frames and names from before and after a change.",
     {ReadOnce}},
    {"merge_overcounts",
     "Counts one frame too many for each evaluation frame (py-spy 635).",
     {StartOurSampler, MergeOvercounting}},
}};

}  // namespace

std::span<const Bug> Bugs() { return kBugs; }

}  // namespace plumbline::targets::frames
