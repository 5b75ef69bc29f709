#include "targets/frames/stacks_text.h"

#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::targets::frames {
namespace {

namespace model = oracle::frames;

std::string FaultFrom(const JsonView& object) {
  const std::optional<JsonView> fault = object.Find("fault");
  return fault ? fault->String() : "";
}

}  // namespace

std::string Show(const model::Place& place) {
  return Format("{} ({}:{})", Printable(place.function), Printable(place.file),
                place.line ? std::to_string(*place.line) : "no line");
}

std::string Show(const model::Stacks& stacks) {
  std::string text;
  for (const model::Stack& stack : stacks.threads) {
    text += Format("Thread {}\n", stack.thread_id);
    for (const model::Place& place : stack.frames) {
      text += "    " + Show(place) + "\n";
    }
    if (!stack.fault.empty()) text += "    [" + Printable(stack.fault) + "]\n";
  }
  if (!stacks.fault.empty()) text += "[" + Printable(stacks.fault) + "]\n";
  return text;
}

Json StacksToJson(const model::Stacks& stacks) {
  Json threads = Json::array();
  for (const model::Stack& stack : stacks.threads) {
    Json frames = Json::array();
    for (const model::Place& place : stack.frames) {
      frames.push_back({{"function", place.function},
                        {"file", place.file},
                        {"line", place.line}});
    }
    threads.push_back({{"thread_id", stack.thread_id}, {"frames", frames}});
    if (!stack.fault.empty()) threads.back()["fault"] = stack.fault;
    if (stack.evaluations) threads.back()["evaluations"] = *stack.evaluations;
  }
  Json json = Json::object({{"threads", threads}});
  if (!stacks.fault.empty()) json["fault"] = stacks.fault;
  return json;
}

bool IsNative(const JsonView& frame) {
  return frame.Find("native") && frame["native"].Bool();
}

model::Place PlaceFromJson(const JsonView& frame) {
  model::Place place = {frame["function"].String(), frame["file"].String()};
  if (const auto line = frame.Find("line"))
    place.line = line->Integer<int32_t>();
  return place;
}

model::Stacks StacksFromJson(const JsonView& json) {
  model::Stacks stacks;
  stacks.fault = FaultFrom(json);
  for (const JsonView& thread : json["threads"].Items()) {
    model::Stack& stack = stacks.threads.emplace_back();
    if (const auto id = thread.Find("thread_id")) {
      stack.thread_id = id->Integer<uint64_t>();
    }
    stack.fault = FaultFrom(thread);
    for (const JsonView& frame : thread["frames"].Items()) {
      if (!IsNative(frame)) stack.frames.push_back(PlaceFromJson(frame));
    }
    if (const auto evaluations = thread.Find("evaluations")) {
      stack.evaluations.emplace();
      for (const JsonView& count : evaluations->Items()) {
        stack.evaluations->push_back(count.Integer<size_t>());
      }
    }
  }
  return stacks;
}

}  // namespace plumbline::targets::frames
