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

uint64_t WordAt(const ReadMemory& read, uint64_t address, size_t size = 8) {
  uint64_t value = 0;
  read(address, {reinterpret_cast<uint8_t*>(&value), size});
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

void ShowShims(Parts& parts) {
  if (parts.layout.owner.shim == kAbsent) return;
  parts.steps.emplace_back([](decoder::Thread& thread, const ReadMemory&) {
    for (decoder::Frame frame : std::exchange(thread.frames, {})) {
      const bool entry = std::exchange(frame.entry, false);
      thread.frames.push_back(frame);
      frame.function = "<interpreter trampoline>";
      frame.file = "<shim>";
      frame.entry = true;
      if (entry) thread.frames.push_back(frame);
    }
  });
}

void CacheByAddress(Parts& parts) {
  const auto cache = std::make_shared<std::map<uint64_t, model::Place>>();
  parts.steps.emplace_back([cache](decoder::Thread& thread, const ReadMemory&) {
    for (decoder::Frame& frame : thread.frames) {
      const auto cached = cache->try_emplace(frame.code, PlaceOf(frame)).first;
      frame.function = cached->second.function;
      frame.file = cached->second.file;
    }
  });
}

void TrustNullPrevious(Parts& parts) {
  parts.steps.emplace_back([](decoder::Thread& thread, const ReadMemory&) {
    if (thread.fault && thread.fault->kind == decoder::FaultKind::kCutShort)
      thread.fault.reset();
  });
}

bool IsHalfLinked(const decoder::Thread& thread) {
  return thread.fault && thread.fault->kind == decoder::FaultKind::kHalfLinked;
}

void TrustNewCFrame(Parts& parts) {
  parts.steps.emplace_back([](decoder::Thread& thread, const ReadMemory&) {
    if (IsHalfLinked(thread) && thread.fault->address == thread.state)
      thread.fault.reset();
  });
}

void TrustNewFrame(Parts& parts) {
  // Each keeps the names of one stack.
  const auto walkers = std::make_shared<std::vector<decoder::Walker>>();
  parts.steps.emplace_back(
      [walkers, layout = parts.layout](decoder::Thread& thread,
                                       const ReadMemory& read) {
        if (!IsHalfLinked(thread) || thread.fault->address == thread.state)
          return;
        const uint64_t previous =
            WordAt(read, thread.fault->address + layout.frame.previous);
        CallbackMemory memory(read);
        const uint64_t id = thread.thread_id;
        thread = walkers->emplace_back(layout, 0)
                     .WalkParked(memory, {&previous, 1})
                     .threads[0];
        thread.thread_id = id;
      });
}

void DropOddFrames(Parts& parts) {
  parts.steps.emplace_back([](decoder::Thread& thread, const ReadMemory&) {
    // It decodes names of two bytes a character as UTF-16.
    const auto is_unreadable = [](std::string_view name) {
      return !name.empty() && IsOddName(name) &&
             name.find_first_of("\xf0\xf1\xf2\xf3\xf4") ==
                 std::string_view::npos;
    };
    std::erase_if(thread.frames, [&](const decoder::Frame& frame) {
      return frame.file.empty() || is_unreadable(frame.file) ||
             is_unreadable(frame.function);
    });
  });
}

void FirstThreadOnly(Parts& parts) { parts.layout.thread.next = kAbsent; }

// The first of the list is the newest, so it is the main one that is lost.
void FirstInterpreterOnly(Parts& parts) {
  parts.steps.emplace_back(
      [layout = parts.layout, runtime = parts.runtime](decoder::Thread& thread,
                                                       const ReadMemory& read) {
        if (WordAt(read, thread.state + layout.thread.interpreter) !=
            WordAt(read, runtime + layout.runtime.interpreters))
          thread = {.thread_id = thread.thread_id};
      });
}

void HideGenerators(Parts& parts) {
  parts.layout.owner.hidden = parts.layout.owner.generator;
}

void StopAtEntry(Parts& parts) {
  if (parts.layout.frame.owner == kAbsent) return;
  parts.steps.emplace_back([](decoder::Thread& thread, const ReadMemory&) {
    std::erase_if(thread.frames, [](const decoder::Frame& frame) {
      return frame.evaluation > 0;
    });
  });
}

// Looks each line up again, at the offset * kTimes / kOver + kPlus, which is
// not moved below kLeast.
template <int kTimes, int kOver, int kPlus, int kLeast = INT32_MIN>
void MoveInstruction(Parts& parts) {
  parts.steps.emplace_back([layout = parts.layout](decoder::Thread& thread,
                                                   const ReadMemory& read) {
    for (decoder::Frame& frame : thread.frames) {
      const uint64_t table = WordAt(read, frame.code + layout.code.line_table);
      std::vector<uint8_t> bytes(std::min<uint64_t>(
          WordAt(read, table + layout.object.length), 1 << 20));
      read(table + layout.bytes.data, bytes);
      const auto found = ::plumbline::linetable::LookupLine(
          {::plumbline::linetable::FormatOf(layout.python).value(), bytes,
           static_cast<int32_t>(
               WordAt(read, frame.code + layout.code.first_line, 4))},
          std::max(static_cast<int32_t>(int64_t{frame.offset} * kTimes / kOver +
                                        kPlus),
                   std::min(frame.offset, kLeast)));
      frame.line = found.found() ? std::optional(found.value) : std::nullopt;
    }
  });
}

void MissColdParts(Parts& parts) {
  parts.before_merge = [](std::vector<std::string_view>& native,
                          decoder::Thread&) {
    for (std::string_view& name : native) {
      if (name.ends_with(".cold")) name = "";
    }
  };
}

void OneFrameEach(Parts& parts) {
  parts.before_merge = [](std::vector<std::string_view>&,
                          decoder::Thread& thread) {
    thread.evaluations = 0;
    for (decoder::Frame& frame : thread.frames)
      frame.evaluation = thread.evaluations++;
  };
}

// Takes the frames before the entry frame, then the entry frame, and then one
// more for the shim, which the walker has already dropped.
void Overcount(Parts& parts) {
  parts.before_merge = [](std::vector<std::string_view>&,
                          decoder::Thread& thread) {
    uint32_t evaluation = 0;
    bool after_entry = false;
    for (decoder::Frame& frame : thread.frames) {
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

using Spoil = void (*)(Parts&);

PlantedBug WalkerBug(const char* name, Spoil spoil, const char* fault,
                     const char* target = "frames_heap") {
  return {name, fault, target, spoil};
}

}  // namespace

Ours WalkerWith(const Planting& planted) {
  std::vector<Spoil> all = HowToPlant<Spoil>(PlantedBugs(), planted);
  for (const Spoil habit : HowToPlant<Spoil>(Habits(), planted))
    all.push_back(habit);
  return Ours([all](Parts& parts) {
    for (const Spoil spoil : all) spoil(parts);
  });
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
      WalkerBug("new_cframe_trusted", TrustNewCFrame,
                "Believes a cframe whose frame is not yet written."),
      WalkerBug("new_frame_trusted", TrustNewFrame,
                "Follows the link of a frame that has not started."),
      WalkerBug("read_once", ReadOnce,
                "Joins frames and names from before and after a change."),
      WalkerBug("first_thread_only", FirstThreadOnly,
                "Walks only the first thread of an interpreter."),
      WalkerBug("first_interpreter_only", FirstInterpreterOnly,
                "Walks only the first interpreter, which is the newest."),
      WalkerBug("odd_names_dropped", DropOddFrames,
                "Takes a frame whose file is empty, or that has a surrogate in "
                "a name, for a shim (py-spy 0.4.2)."),
      WalkerBug("generators_hidden", HideGenerators,
                "Leaves out the frames that a generator owns."),
      WalkerBug("stops_at_entry_frame", StopAtEntry,
                "Takes a shim or an entry frame for the root."),
      WalkerBug("first_line_only", MoveInstruction<0, 1, -1>,
                "Gives each frame its function's first line."),
      WalkerBug("instruction_early", MoveInstruction<1, 1, -2>,
                "Gives the line of the instruction before the frame's."),
      WalkerBug(
          "range_end_included", MoveInstruction<1, 1, -2, 0>,
          "Gives an entry of the line table the instruction after it too."),
      WalkerBug("instruction_late", MoveInstruction<1, 1, 2>,
                "Gives the line of the instruction after the frame's."),
      WalkerBug("instruction_halved", MoveInstruction<1, 2, 0>,
                "Takes an offset in code units for one in bytes."),
      WalkerBug("instruction_doubled", MoveInstruction<2, 1, 0>,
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
