#include "harness/tools/stacks/details.h"

#include <algorithm>

#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::harness {
namespace {

NativeFrame NativeFrameFrom(const JsonView& json) {
  NativeFrame frame = {.address = json["address"].Integer<uint64_t>(),
                       .inlined = json["inlined"].Bool()};
  json.Read("function", frame.function);
  json.Read("file", frame.file);
  json.Read("line", frame.line);
  json.Read("module", frame.module);
  return frame;
}

ThreadDetails ThreadDetailsFrom(const JsonView& json) {
  ThreadDetails thread;
  json.Read("native_id", thread.native_id);
  json.Read("name", thread.name);
  json.Read("holds_gil", thread.holds_gil);
  json.Read("changed", thread.changed);
  json.Read("replaced", thread.gone);
  if (const auto native = json.Find("native"))
    thread.native = {Map(native->Items(), NativeFrameFrom),
                     json["native_problem"].String()};
  return thread;
}

}  // namespace

const ThreadDetails& Details::Of(const frames::Thread& thread) const {
  static const ThreadDetails nothing;
  const auto found = threads.find(thread.state);
  return found == threads.end() ? nothing : found->second;
}

const frames::Sample& WalkParked(frames::Walker& walker, frames::Memory& memory,
                                 const GreenletLeaves& leaves) {
  std::vector<uint64_t> addresses;
  for (const auto& [id, leaf] : leaves) addresses.push_back(leaf);
  return walker.WalkParked(memory, addresses);
}

Json ToJson(const NativeFrame& frame) {
  return {{"function", frame.function},
          {"file", frame.file},
          {"line", frame.line == 0 ? Json() : Json(frame.line)},
          {"native", true},
          {"inlined", frame.inlined},
          {"module", frame.module},
          {"address", Format("{:#x}", frame.address)}};
}

std::string ToAnnex(const Details& details) {
  Json json = Json::object({{"threads", Json::array()}});
  for (const auto& [state, thread] : details.threads) {
    Json object = {{"state", state},
                   {"native_id", thread.native_id},
                   {"name", thread.name},
                   {"holds_gil", thread.holds_gil}};
    if (thread.changed) object["changed"] = true;
    if (thread.gone) object["replaced"] = true;
    if (thread.native) {
      object["native_problem"] = thread.native->problem;
      object["native"] =
          Map(thread.native->frames, [](auto& each) { return ToJson(each); });
    }
    json["threads"].push_back(std::move(object));
  }
  if (!details.greenlets) return Dump(json);
  json["greenlets_problem"] = details.greenlets_problem;
  Json& greenlets = json["greenlets"] = Json::array();
  for (size_t batch = 0; batch < details.greenlets->size(); ++batch) {
    for (const auto& [id, leaf] : (*details.greenlets)[batch])
      greenlets.push_back({{"id", id}, {"leaf", leaf}, {"batch", batch}});
  }
  return Dump(json);
}

Details FromAnnex(const std::string& annex, const std::string& source) {
  Details details;
  if (annex.empty()) return details;
  const JsonView json = ParseJson(annex, source + ", its annex");
  for (const JsonView& thread : json["threads"].Items())
    details.threads[thread["state"].Integer<uint64_t>()] =
        ThreadDetailsFrom(thread);
  if (const auto greenlets = json.Find("greenlets")) {
    details.greenlets_problem = json["greenlets_problem"].String();
    std::vector<GreenletLeaves>& batches = details.greenlets.emplace();
    for (const JsonView& each : greenlets->Items()) {
      const size_t batch = each.Find("batch")
                               ? each["batch"].Integer<size_t>(batches.size())
                               : 0;
      if (batch == batches.size()) batches.emplace_back();
      batches[batch][each["id"].Integer<uint64_t>()] =
          each["leaf"].Integer<uint64_t>();
    }
  }
  return details;
}

std::string FaultText(const frames::Fault& fault) {
  return Format("{} ({} at {:#x})", frames::Describe(fault.kind),
                frames::Name(fault.kind), fault.address);
}

Interleaving Interleave(const NativeStack& native,
                        const frames::Thread& thread) {
  std::vector<std::string_view> names;
  for (const NativeFrame& frame : native.frames) {
    const std::string_view module = frame.module;
    names.push_back(frame.function.empty()
                        ? module.substr(module.rfind('/') + 1)
                        : frame.function);
  }
  // With no frames at all, even a thread that runs no Python is not known.
  if (auto merged = frames::Merge(names, thread); merged && !names.empty()) {
    // What is below a greenlet's start is not shown, and so is not missed.
    const bool in_greenlet =
        !merged->empty() &&
        Contains(native.frames[merged->back().python ? 0 : merged->back().index]
                     .module,
                 "/_greenlet.");
    return {std::move(*merged), "", in_greenlet ? "" : native.problem};
  }
  if (thread.fault) return {{}, "the Python stack is not whole"};
  if (names.empty())
    return {{}, "there are no native frames: " + native.problem};
  const auto found = std::ranges::count_if(names, frames::IsEvaluationFunction);
  std::string why =
      Format("the Python frames need {}, and the native stack has {}",
             Counted(thread.evaluations, "evaluation frame"), found);
  return {{},
          native.problem.empty() ? why : Format("{}; {}", why, native.problem)};
}

}  // namespace plumbline::harness
