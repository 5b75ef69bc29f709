#include "harness/subjects/frames/sample_report.h"

#include "support/format.h"
#include "support/json_value.h"
#include "targets/frames/ours.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

std::string FaultText(const frames::Fault& fault) {
  return Format("{} ({} at {:#x})", frames::Describe(fault.kind),
                frames::Name(fault.kind), fault.address);
}

void SetFault(const std::optional<frames::Fault>& fault, Json& object) {
  object["fault"] = fault ? Json(frames::Name(fault->kind)) : Json();
  if (fault) object["fault_address"] = Format("{:#x}", fault->address);
}

std::string Heading(const frames::Thread& thread) {
  std::string text = Format("Thread {}", thread.thread_id);
  if (thread.native_thread_id != 0) {
    text += Format(", native id {}", thread.native_thread_id);
  }
  if (thread.interpreter_id != 0) {
    text += Format(", in interpreter {}", thread.interpreter_id);
  }
  return text;
}

}  // namespace

void PrintSampleText(const frames::Runtime& runtime,
                     const frames::Sample& sample) {
  constexpr size_t kBufferSize = 65536;
  std::string text =
      Format("Python {}, {}, most recent call first\n",
             frames::BuildName(runtime.python, runtime.free_threaded),
             Counted(sample.threads.size(), "thread"));
  for (const frames::Thread& thread : sample.threads) {
    text += "\n" + Heading(thread) + "\n";
    for (const frames::Frame& frame : thread.frames) {
      text += "    " + targets::frames::Show(targets::frames::PlaceOf(frame)) +
              "\n";
      if (text.size() > kBufferSize) Print(std::exchange(text, {}));
    }
    if (thread.fault) {
      text += "    Not whole: " + FaultText(*thread.fault) + "\n";
    } else if (thread.frames.empty()) {
      text += "    No Python frames\n";
    }
  }
  if (sample.fault) {
    text += "\nThreads may be missing: " + FaultText(*sample.fault) + "\n";
  }
  Print(text);
}

void PrintSampleJson(const frames::Runtime& runtime,
                     const frames::Sample& sample) {
  const frames::Thread* current = nullptr;
  const auto threads = [&](const JsonSink& sink) {
    for (const frames::Thread& thread : sample.threads) {
      current = &thread;
      const uint64_t native_id = thread.native_thread_id;
      Json object = {
          {"thread_id", thread.thread_id},
          {"native_thread_id", native_id == 0 ? Json() : Json(native_id)},
          {"interpreter_id", thread.interpreter_id}};
      SetFault(thread.fault, object);
      object["frames"] = nullptr;
      sink(object);
    }
  };
  const auto its_frames = [&](const JsonSink& sink) {
    for (const frames::Frame& frame : current->frames) {
      sink({{"function", frame.function},
            {"file", frame.file},
            {"line", frame.line},
            {"entry", frame.entry}});
    }
  };
  Json json = Json::object(
      {{"version", 1},
       {"python", frames::BuildName(runtime.python, runtime.free_threaded)},
       {"whole", sample.whole()}});
  SetFault(sample.fault, json);
  json["threads"] = nullptr;
  PrintJson(json, {{"threads", threads}, {"frames", its_frames}});
}

}  // namespace plumbline::harness
