#include "harness/subjects/frames/sample_report.h"

#include "support/format.h"
#include "support/json_value.h"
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

std::string SampleText(const frames::Runtime& runtime,
                       const frames::Sample& sample) {
  std::string text =
      Format("Python {}, {}, most recent call first\n",
             frames::BuildName(runtime.python, runtime.free_threaded),
             Counted(sample.threads.size(), "thread"));
  for (const frames::Thread& thread : sample.threads) {
    text += "\n" + Heading(thread) + "\n";
    for (const frames::Frame& frame : thread.frames) {
      const oracle::frames::Place place = {std::string(frame.function),
                                           std::string(frame.file), frame.line};
      text += "    " + targets::frames::Show(place) + "\n";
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
  return text;
}

Json SampleJson(const frames::Runtime& runtime, const frames::Sample& sample) {
  Json threads = Json::array();
  for (const frames::Thread& thread : sample.threads) {
    Json frames = Json::array();
    for (const frames::Frame& frame : thread.frames) {
      frames.push_back(Json::object({{"function", frame.function},
                                     {"file", frame.file},
                                     {"line", frame.line},
                                     {"entry", frame.entry}}));
    }
    const uint64_t native_id = thread.native_thread_id;
    Json& object = threads.emplace_back(Json::object(
        {{"thread_id", thread.thread_id},
         {"native_thread_id", native_id == 0 ? Json() : Json(native_id)},
         {"interpreter_id", thread.interpreter_id}}));
    SetFault(thread.fault, object);
    object["frames"] = std::move(frames);
  }
  Json json = Json::object(
      {{"version", 1},
       {"python", frames::BuildName(runtime.python, runtime.free_threaded)},
       {"whole", sample.whole()}});
  SetFault(sample.fault, json);
  json["threads"] = std::move(threads);
  return json;
}

}  // namespace plumbline::harness
