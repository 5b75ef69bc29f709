// What `plumbline stacks` prints.
#include <algorithm>
#include <list>

#include "harness/tools/stacks/capture.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/frames/ours.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

// A thread's or a greenlet's frames, in the order in which they are shown.
struct ShownStack {
  ShownStack(frames::Thread its_thread, const ThreadDetails& its_details)
      : thread(std::move(its_thread)), details(its_details) {
    if (details.changed)
      thread.fault = {frames::FaultKind::kChanged, thread.state};
    if (details.native) order = Interleave(*details.native, thread);
    if (details.native && order.why_not.empty()) return;
    for (size_t i = 0; i < thread.frames.size(); ++i)
      order.frames.push_back({true, i});
  }

  // 0 if there is none. A snapshot of version 1 has only what CPython noted.
  [[nodiscard]] uint64_t NativeId() const {
    return details.holds_gil ? details.native_id.value_or(0)
                             : thread.native_thread_id;
  }

  frames::Thread thread;
  const ThreadDetails& details;
  Interleaving order;
  uint64_t greenlet = 0;
};

struct ShownSample {
  std::string python;
  const frames::Sample& sample;
  const Details& details;
  std::vector<ShownStack> threads;
  std::vector<ShownStack> greenlets;
  bool whole;
};

std::string Heading(const ShownStack& stack) {
  const auto& [thread, details, order, greenlet] = stack;
  if (greenlet != 0) return Format("Greenlet {:#x}, parked", greenlet);
  std::string text = Format("Thread {}", thread.thread_id);
  if (details.name) text += Format(" \"{}\"", Printable(*details.name));
  if (const uint64_t id = stack.NativeId())
    text += Format(", native id {}", id);
  if (thread.interpreter_id != 0)
    text += Format(", in interpreter {}", thread.interpreter_id);
  if (details.holds_gil == true) text += ", holds the GIL";
  return text;
}

std::string ShowNative(const NativeFrame& frame) {
  std::string place = frame.module.empty() ? "no file" : BaseName(frame.module);
  if (!frame.file.empty())
    place = Format("{}:{}, {}", frame.file, frame.line, place);
  return Printable(Format(
      "{} [{}{}]",
      frame.function.empty() ? Format("{:#x}", frame.address) : frame.function,
      place, frame.inlined ? ", inlined" : ""));
}

// Frames can share one long name, so these hold little of what they print.
void PrintStackText(const ShownStack& stack) {
  constexpr size_t kBufferSize = 65536;
  std::string text = "\n" + Heading(stack) + "\n";
  const auto add = [&](const std::string& line) {
    text += "    " + line + "\n";
    if (text.size() > kBufferSize) Print(std::exchange(text, {}));
  };
  for (const auto& [python, index] : stack.order.frames) {
    add(python ? targets::frames::Show(
                     targets::frames::PlaceOf(stack.thread.frames[index]))
               : "  " + ShowNative(stack.details.native->frames[index]));
  }
  if (stack.thread.fault) {
    add("Not whole: " + FaultText(*stack.thread.fault));
  } else if (stack.thread.frames.empty()) {
    add("No Python frames");
  }
  if (!stack.order.shortfall.empty())
    add("Not whole: " + Printable(stack.order.shortfall));
  if (!stack.order.why_not.empty()) {
    add("Not merged: " + Printable(stack.order.why_not));
    for (const NativeFrame& frame : stack.details.native->frames)
      add("  " + ShowNative(frame));
  }
  Print(text);
}

void PrintSampleText(const ShownSample& shown) {
  Print(Format("Python {}, {}{}, most recent call first\n", shown.python,
               Counted(shown.threads.size(), "thread"),
               shown.details.greenlets
                   ? ", " + Counted(shown.greenlets.size(), "parked greenlet")
                   : ""));
  std::ranges::for_each(shown.threads, PrintStackText);
  if (shown.sample.fault)
    Print("\nThreads may be missing: " + FaultText(*shown.sample.fault) + "\n");
  std::ranges::for_each(shown.greenlets, PrintStackText);
  if (!shown.details.greenlets_problem.empty())
    Print("\nGreenlets may be missing: " +
          Printable(shown.details.greenlets_problem) + "\n");
}

void SetFault(const std::optional<frames::Fault>& fault, Json& object) {
  object["fault"] = fault ? Json(frames::Name(fault->kind)) : Json();
  if (fault) object["fault_address"] = Format("{:#x}", fault->address);
}

Json HeadingJson(const ShownStack& stack) {
  const auto& [thread, details, order, greenlet] = stack;
  Json object =
      greenlet != 0
          ? Json::object({{"id", greenlet}})
          : Json{{"thread_id", thread.thread_id},
                 {"native_id",
                  stack.NativeId() == 0 ? Json() : Json(stack.NativeId())},
                 {"name", details.name},
                 {"holds_gil", details.holds_gil},
                 {"interpreter_id", thread.interpreter_id}};
  SetFault(thread.fault, object);
  object["frames"] = nullptr;
  if (!order.shortfall.empty()) object["unwind_error"] = order.shortfall;
  if (order.why_not.empty()) return object;
  object["merge_error"] = order.why_not;
  object["native_frames"] = nullptr;
  return object;
}

void PrintSampleJson(const ShownSample& shown) {
  const ShownStack* current = nullptr;
  const auto each_of = [&](const std::vector<ShownStack>& stacks) {
    return [&](const JsonSink& sink) {
      for (const ShownStack& stack : stacks)
        sink(HeadingJson(*(current = &stack)));
    };
  };
  const auto its_frames = [&](const JsonSink& sink) {
    for (const auto& [python, index] : current->order.frames) {
      if (!python) {
        sink(ToJson(current->details.native->frames[index]));
        continue;
      }
      const frames::Frame& frame = current->thread.frames[index];
      Json object =
          targets::frames::PlaceToJson(targets::frames::PlaceOf(frame));
      object["entry"] = frame.entry;
      sink(object);
    }
  };
  const auto its_native_frames = [&](const JsonSink& sink) {
    for (const NativeFrame& frame : current->details.native->frames)
      sink(ToJson(frame));
  };
  Json json = Json::object(
      {{"version", 1}, {"python", shown.python}, {"whole", shown.whole}});
  SetFault(shown.sample.fault, json);
  json["threads"] = nullptr;
  if (shown.details.greenlets) json["greenlets"] = nullptr;
  if (!shown.details.greenlets_problem.empty())
    json["greenlets_error"] = shown.details.greenlets_problem;
  PrintJson(json, {{"threads", each_of(shown.threads)},
                   {"greenlets", each_of(shown.greenlets)},
                   {"frames", its_frames},
                   {"native_frames", its_native_frames}});
}

}  // namespace

bool PrintSample(const frames::Snapshot& snapshot, const Details& details,
                 bool as_json) {
  frames::Replay memory(snapshot);
  frames::Walker walker = WalkerFor(memory, snapshot.runtime);
  const frames::Sample& sample = walker.Walk(memory);
  ShownSample shown = {frames::BuildName(snapshot.runtime.python,
                                         snapshot.runtime.free_threaded),
                       sample,
                       details,
                       {},
                       {},
                       !sample.fault && details.greenlets_problem.empty()};
  for (const frames::Thread& thread : sample.threads) {
    if (details.Of(thread).gone) continue;
    shown.whole &=
        !shown.threads.emplace_back(thread, details.Of(thread)).thread.fault;
  }
  std::list<frames::Walker> walkers;  // They hold the names.
  std::map<uint64_t, const frames::Thread*> parked;
  for (const GreenletLeaves& leaves :
       details.greenlets.value_or(std::vector<GreenletLeaves>())) {
    walkers.push_back(WalkerFor(memory, snapshot.runtime));
    auto stack = WalkParked(walkers.back(), memory, leaves).threads.begin();
    for (const auto& [id, leaf] : leaves) parked[id] = &*stack++;
  }
  for (const auto& [id, stack] : parked) {
    shown.greenlets.emplace_back(*stack, details.Of({})).greenlet = id;
    shown.whole &= !stack->fault;
  }
  as_json ? PrintSampleJson(shown) : PrintSampleText(shown);
  return shown.whole &&
         std::ranges::all_of(shown.threads, [](const ShownStack& each) {
           return each.order.why_not.empty() && each.order.shortfall.empty();
         });
}

}  // namespace plumbline::harness
