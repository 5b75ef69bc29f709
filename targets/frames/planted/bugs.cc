// Each bug is our walker with a wrong layout, wrong options or a wrong step
// after it, so decoders/ holds no faulty code.

#include <algorithm>
#include <map>
#include <utility>

#include "plumbline/linetable.h"
#include "targets/frames/judge.h"

namespace plumbline::targets::frames {
namespace {

using decoder::kAbsent;

uint64_t WordAt(Memory& memory, uint64_t address, size_t size = 8) {
  uint64_t value = 0;
  std::ignore =
      memory.Read(address, {reinterpret_cast<uint8_t*>(&value), size});
  return value;
}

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

// For a bug that goes wrong in each thread, once our walker has read it.
template <auto kStep>
void After(Parts& parts) {
  parts.steps.emplace_back(kStep);
}

void ShowShims(Thread& thread, Memory&, const Parts& parts) {
  if (parts.layout.owner.shim == kAbsent) return;
  for (Frame frame : std::exchange(thread.frames, {})) {
    const bool entry = std::exchange(frame.entry, false);
    thread.frames.push_back(frame);
    frame.function = "<interpreter trampoline>";
    frame.file = "<shim>";
    frame.entry = true;
    if (entry) thread.frames.push_back(frame);
  }
}

void CacheByAddress(Parts& parts) {
  const auto cache = std::make_shared<std::map<uint64_t, model::Place>>();
  parts.steps.emplace_back([cache](Thread& thread, Memory&, const Parts&) {
    for (Frame& frame : thread.frames) {
      const auto cached = cache->try_emplace(frame.code, PlaceOf(frame)).first;
      frame.function = cached->second.function;
      frame.file = cached->second.file;
    }
  });
}

void TrustNullPrevious(Thread& thread, Memory&, const Parts&) {
  if (thread.fault && thread.fault->kind == decoder::FaultKind::kCutShort)
    thread.fault.reset();
}

bool IsHalfLinked(const Thread& thread) {
  return thread.fault && thread.fault->kind == decoder::FaultKind::kHalfLinked;
}

void TrustNewCFrame(Thread& thread, Memory&, const Parts&) {
  if (IsHalfLinked(thread) && thread.fault->address == thread.state)
    thread.fault.reset();
}

void TrustNewFrame(Parts& parts) {
  // Each keeps the names of one stack.
  const auto walkers = std::make_shared<std::vector<decoder::Walker>>();
  parts.steps.emplace_back(
      [walkers](Thread& thread, Memory& memory, const Parts& its) {
        if (!IsHalfLinked(thread) || thread.fault->address == thread.state)
          return;
        const uint64_t previous =
            WordAt(memory, thread.fault->address + its.layout.frame.previous);
        const uint64_t id = thread.thread_id;
        thread = walkers->emplace_back(its.layout, 0)
                     .WalkParked(memory, {&previous, 1})
                     .threads[0];
        thread.thread_id = id;
      });
}

void DropOddFrames(Thread& thread, Memory&, const Parts&) {
  // It decodes names of two bytes a character as UTF-16.
  const auto is_unreadable = [](std::string_view name) {
    return !name.empty() && IsOddName(name) &&
           name.find_first_of("\xf0\xf1\xf2\xf3\xf4") == std::string_view::npos;
  };
  std::erase_if(thread.frames, [&](const Frame& frame) {
    return frame.file.empty() || is_unreadable(frame.file) ||
           is_unreadable(frame.function);
  });
}

void FirstThreadOnly(Parts& parts) { parts.layout.thread.next = kAbsent; }

// The first of the list is the newest, so it is the main one that is lost.
void FirstInterpreterOnly(Thread& thread, Memory& memory, const Parts& parts) {
  if (WordAt(memory, thread.state + parts.layout.thread.interpreter) !=
      WordAt(memory, parts.runtime + parts.layout.runtime.interpreters))
    thread = {.thread_id = thread.thread_id};
}

void HideGenerators(Parts& parts) {
  parts.layout.owner.hidden = parts.layout.owner.generator;
}

void StopAtEntry(Thread& thread, Memory&, const Parts& parts) {
  if (parts.layout.frame.owner == kAbsent) return;
  std::erase_if(thread.frames,
                [](const Frame& frame) { return frame.evaluation > 0; });
}

// Looks each line up again, at the offset * kTimes / kOver + kPlus, which is
// not moved below kLeast.
template <int kTimes, int kOver, int kPlus, int kLeast = INT32_MIN>
void Move(Thread& thread, Memory& memory, const Parts& parts) {
  const decoder::Layout& layout = parts.layout;
  for (Frame& frame : thread.frames) {
    const uint64_t table = WordAt(memory, frame.code + layout.code.line_table);
    std::vector<uint8_t> bytes(std::min<uint64_t>(
        WordAt(memory, table + layout.object.length), 1 << 20));
    std::ignore = memory.Read(table + layout.bytes.data, bytes);
    const auto found = ::plumbline::linetable::LookupLine(
        {::plumbline::linetable::FormatOf(layout.python).value(), bytes,
         static_cast<int32_t>(
             WordAt(memory, frame.code + layout.code.first_line, 4))},
        std::max(static_cast<int32_t>(int64_t{frame.offset} * kTimes / kOver +
                                      kPlus),
                 std::min(frame.offset, kLeast)));
    frame.line = found.found() ? std::optional(found.value) : std::nullopt;
  }
}

void MissColdParts(Parts& parts) {
  parts.before_merge = [](std::vector<std::string_view>& native, Thread&) {
    for (std::string_view& name : native) {
      if (name.ends_with(".cold")) name = "";
    }
  };
}

void OneFrameEach(Parts& parts) {
  parts.before_merge = [](std::vector<std::string_view>&, Thread& thread) {
    thread.evaluations = 0;
    for (Frame& frame : thread.frames) frame.evaluation = thread.evaluations++;
  };
}

// Takes the frames before the entry frame, then the entry frame, and then one
// more for the shim, which the walker has already dropped.
void Overcount(Parts& parts) {
  parts.before_merge = [](std::vector<std::string_view>&, Thread& thread) {
    uint32_t evaluation = 0;
    bool after_entry = false;
    for (Frame& frame : thread.frames) {
      frame.evaluation = after_entry ? evaluation++ : evaluation;
      after_entry = !after_entry && frame.entry;
    }
    if (evaluation != thread.evaluations) thread.fault.emplace();
  };
}

// `co_qualname` follows `co_name`.
void QualifyNames(Parts& parts) {
  if (parts.layout.python >= 311) parts.layout.code.name += 8;
}

void GiveNativeIds(Parts& parts) {
  if (parts.layout.python >= 311)
    parts.layout.thread.id = parts.layout.thread.native_id;
}

using Spoil = Bugs::value_type;

PlantedBug WalkerBug(const char* name, Spoil spoil, const char* fault,
                     const char* target = "frames_heap") {
  return {name, fault, target, spoil};
}

}  // namespace

Bugs BugsOf(const Planting& planted) {
  Bugs all = HowToPlant<Spoil>(PlantedBugs(), planted);
  Append(all, HowToPlant<Spoil>(Habits(), planted));
  return all;
}

const std::vector<PlantedBug>& Habits() {
  static const std::vector<PlantedBug> habits = {
      WalkerBug("qualified_names", QualifyNames,
                "Gives co_qualname for co_name."),
      WalkerBug("native_thread_ids", GiveNativeIds,
                "Gives native_thread_id for thread_id.")};
  return habits;
}

const std::vector<PlantedBug>& PlantedBugs() {
  static const std::vector<PlantedBug> bugs = {
      WalkerBug("missed_cframe_hop", MissCframeHop,
                "Takes the thread's cframe for its current frame (bpo-45637)."),
      WalkerBug("shim_shown", After<ShowShims>,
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
      WalkerBug("cut_stack_called_whole", After<TrustNullPrevious>,
                "Takes a generator that has just yielded for the root."),
      WalkerBug("new_cframe_trusted", After<TrustNewCFrame>,
                "Believes a cframe whose frame is not yet written."),
      WalkerBug("new_frame_trusted", TrustNewFrame,
                "Follows the link of a frame that has not started."),
      WalkerBug("read_once", ReadOnce,
                "Joins frames and names from before and after a change."),
      WalkerBug("first_thread_only", FirstThreadOnly,
                "Walks only the first thread of an interpreter."),
      WalkerBug("first_interpreter_only", After<FirstInterpreterOnly>,
                "Walks only the first interpreter, which is the newest."),
      WalkerBug("odd_names_dropped", After<DropOddFrames>,
                "Takes a frame whose file is empty, or that has a surrogate in "
                "a name, for a shim (py-spy 0.4.2)."),
      WalkerBug("generators_hidden", HideGenerators,
                "Leaves out the frames that a generator owns."),
      WalkerBug("stops_at_entry_frame", After<StopAtEntry>,
                "Takes a shim or an entry frame for the root."),
      WalkerBug("first_line_only", After<Move<0, 1, -1>>,
                "Gives each frame its function's first line."),
      WalkerBug("instruction_early", After<Move<1, 1, -2>>,
                "Gives the line of the instruction before the frame's."),
      WalkerBug(
          "range_end_included", After<Move<1, 1, -2, 0>>,
          "Gives an entry of the line table the instruction after it too."),
      WalkerBug("instruction_late", After<Move<1, 1, 2>>,
                "Gives the line of the instruction after the frame's."),
      WalkerBug("instruction_halved", After<Move<1, 2, 0>>,
                "Takes an offset in code units for one in bytes."),
      WalkerBug("instruction_doubled", After<Move<2, 1, 0>>,
                "Takes an offset in bytes for one in code units."),
      WalkerBug("cold_part_missed", MissColdParts,
                "Does not know an evaluation frame whose name ends in .cold.",
                "frames_merge"),
      WalkerBug("one_frame_per_evaluation", OneFrameEach,
                "Gives each evaluation frame one Python frame, as before 3.11.",
                "frames_merge"),
      WalkerBug(
          "merge_overcounts", Overcount,
          "Counts one frame too many for each evaluation frame (py-spy 635).",
          "frames_merge")};
  return bugs;
}

}  // namespace plumbline::targets::frames
