// Each bug is our walker with a wrong layout, wrong options or a wrong step
// after it, so decoders/ holds no faulty code.
#include "targets/frames/planted/bugs.h"

#include <map>
#include <utility>

#include "targets/frames/ours.h"

namespace plumbline::targets::frames {
namespace {

using decoder::kAbsent;

void MissCframeHop(Parts& parts) {
  decoder::Layout& layout = parts.layout;
  if (layout.cframe.frame == kAbsent) return;
  layout.thread.frame = layout.thread.cframe;
  layout.cframe.frame = kAbsent;
}

void KeepTag(Parts& parts) { parts.layout.frame.code_tag_bits = 0; }
void ShowIncomplete(Parts& parts) {
  parts.layout.code.first_traceable = kAbsent;
}
void IgnoreCopies(Parts& parts) { parts.layout.frame.bytecode_copy = kAbsent; }
void ReadOnce(Parts& parts) { parts.options.confirm = false; }

void ShowShims(Parts& parts) {
  if (parts.layout.owner.shim == kAbsent) return;
  parts.step = [](decoder::Thread& thread) {
    for (decoder::Frame frame : std::exchange(thread.frames, {})) {
      const bool entry = std::exchange(frame.entry, false);
      thread.frames.push_back(frame);
      frame.function = "<interpreter trampoline>";
      frame.file = "<shim>";
      frame.entry = true;
      if (entry) thread.frames.push_back(frame);
    }
  };
}

void CacheByAddress(Parts& parts) {
  parts.step = [cache =
                    std::map<uint64_t, model::Place>()](auto& thread) mutable {
    for (decoder::Frame& frame : thread.frames) {
      const auto cached = cache.try_emplace(frame.code, PlaceOf(frame)).first;
      frame.function = cached->second.function;
      frame.file = cached->second.file;
    }
  };
}

void TrustNullPrevious(Parts& parts) {
  parts.step = [](decoder::Thread& thread) {
    if (thread.fault && thread.fault->kind == decoder::FaultKind::kCutShort)
      thread.fault.reset();
  };
}

// Takes the frames before the entry frame, then the entry frame, and then one
// more for the shim, which the walker has already dropped.
class MergeOvercounting final : public Ours {
  [[nodiscard]] MergedStack Merge(std::span<const std::string> native,
                                  const Thread& thread) const override {
    const std::vector<Frame>& frames = thread.frames;
    std::vector<MergedFrame> merged;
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
    if (!thread.fault.empty() || next != frames.size()) return std::nullopt;
    return merged;
  }
};

Bug WalkerBug(const char* name, void (*spoil)(Parts&), const char* fault) {
  return {{name, fault, "frames_heap"}, std::make_shared<Ours>(spoil)};
}

}  // namespace

std::span<const Bug> Bugs() {
  static const std::vector<Bug> bugs = {
      WalkerBug("missed_cframe_hop", MissCframeHop,
                "Takes the thread's cframe for its current frame (bpo-45637)."),
      WalkerBug("shim_shown", ShowShims,
                "Shows the frames that mark where C entered the interpreter."),
      WalkerBug("tag_not_masked", KeepTag,
                "Follows a tagged code pointer as it is."),
      WalkerBug("stale_code_cache", CacheByAddress,
                "Keeps names by the code object's address, which is reused."),
      WalkerBug("incomplete_frame_shown", ShowIncomplete,
                "Shows frames that have not reached their first line (py-spy "
                "0.4.2)."),
      WalkerBug(
          "bytecode_copy_ignored", IgnoreCopies,
          "Measures a free-threaded frame's offset from the shared bytecode."),
      WalkerBug("cut_stack_called_whole", TrustNullPrevious,
                "Takes a generator that has just yielded for the root."),
      WalkerBug("read_once", ReadOnce,
                "Joins frames and names from before and after a change."),
      {{"merge_overcounts",
        "Counts one frame too many for each evaluation frame (py-spy 635).",
        "frames_merge"},
       std::make_shared<MergeOvercounting>()}};
  return bugs;
}

}  // namespace plumbline::targets::frames
