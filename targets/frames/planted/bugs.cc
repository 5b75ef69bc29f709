// Each bug is our walker with a wrong layout, wrong options or a wrong step
// after it, so decoders/ holds no faulty code.
#include "targets/frames/planted/bugs.h"

#include <array>
#include <map>
#include <string>
#include <utility>

#include "targets/frames/ours.h"

namespace plumbline::targets::frames {
namespace {

using decoder::kAbsent;
using decoder::Layout;

template <void (*kMistake)(Layout&)>
class WrongLayout final : public Ours {
  void Spoil(Layout& layout, decoder::Options&, ThreadStep&) const override {
    kMistake(layout);
  }
};

void MissCframeHop(Layout& layout) {
  if (layout.cframe.frame == kAbsent) return;
  layout.thread.frame = layout.thread.cframe;
  layout.cframe.frame = kAbsent;
}

void KeepTag(Layout& layout) { layout.frame.code_tag_bits = 0; }
void ShowIncomplete(Layout& layout) { layout.code.first_traceable = kAbsent; }
void IgnoreCopies(Layout& layout) { layout.frame.bytecode_copy = kAbsent; }

class ShowShims final : public Ours {
  void Spoil(Layout& layout, decoder::Options&,
             ThreadStep& step) const override {
    if (layout.owner.shim == kAbsent) return;
    step = [](decoder::Thread& thread) {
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
};

class CacheByAddress final : public Ours {
  void Spoil(Layout&, decoder::Options&, ThreadStep& step) const override {
    using Names = std::array<std::string, 2>;
    step = [cache = std::map<uint64_t, Names>()](auto& thread) mutable {
      for (decoder::Frame& frame : thread.frames) {
        const Names now = {std::string(frame.function),
                           std::string(frame.file)};
        const Names& cached = cache.try_emplace(frame.code, now).first->second;
        frame.function = cached[0];
        frame.file = cached[1];
      }
    };
  }
};

class TrustNullPrevious final : public Ours {
  void Spoil(Layout&, decoder::Options&, ThreadStep& step) const override {
    step = [](decoder::Thread& thread) {
      if (thread.fault && thread.fault->kind == decoder::FaultKind::kCutShort)
        thread.fault.reset();
    };
  }
};

class ReadOnce final : public Ours {
  void Spoil(Layout&, decoder::Options& options, ThreadStep&) const override {
    options.confirm = false;
  }
};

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

}  // namespace

std::span<const Bug> Bugs() {
  using std::make_shared;
  static const std::vector<Bug> bugs = {
      {"missed_cframe_hop",
       "Takes the thread's cframe for its current frame (bpo-45637).",
       make_shared<WrongLayout<MissCframeHop>>()},
      {"shim_shown",
       "Shows the frames that mark where C entered the interpreter.",
       make_shared<ShowShims>()},
      {"tag_not_masked", "Follows a tagged code pointer as it is.",
       make_shared<WrongLayout<KeepTag>>()},
      {"stale_code_cache",
       "Keeps names by the code object's address, which is reused.",
       make_shared<CacheByAddress>()},
      {"incomplete_frame_shown",
       "Shows frames that have not reached their first line (py-spy 0.4.2).",
       make_shared<WrongLayout<ShowIncomplete>>()},
      {"bytecode_copy_ignored",
       "Measures a free-threaded frame's offset from the shared bytecode.",
       make_shared<WrongLayout<IgnoreCopies>>()},
      {"cut_stack_called_whole",
       "Takes a generator that has just yielded for the root.",
       make_shared<TrustNullPrevious>()},
      {"read_once", "Joins frames and names from before and after a change.",
       make_shared<ReadOnce>()},
      {"merge_overcounts",
       "Counts one frame too many for each evaluation frame (py-spy 635).",
       make_shared<MergeOvercounting>(), "frames_merge"}};
  return bugs;
}

}  // namespace plumbline::targets::frames
