#include "targets/frames/stacks_text.h"

#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::targets::frames {
namespace {

namespace model = oracle::frames;

std::optional<model::Place> PlaceFrom(const JsonView& frame,
                                      NativeReader native) {
  if (frame.Find("native") && frame["native"].Bool())
    return native ? native(frame.Find("function") ? frame["function"].String()
                                                  : "")
                  : std::nullopt;
  model::Place place = {frame["function"].String(), frame["file"].String()};
  frame.Read("line", place.line);
  frame.Read("qualified", place.qualified);
  return place;
}

}  // namespace

std::string Show(const model::Place& place) {
  return Format("{} ({}:{})", Printable(place.function), Printable(place.file),
                place.line == model::kAnyLine ? "any line"
                : place.line                  ? std::to_string(*place.line)
                                              : "no line");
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

Json PlaceToJson(const model::Place& place) {
  return {
      {"function", place.function}, {"file", place.file}, {"line", place.line}};
}

Json StacksToJson(const model::Stacks& stacks) {
  Json threads = Json::array();
  for (const model::Stack& stack : stacks.threads) {
    Json frames = Json::array();
    for (const model::Place& place : stack.frames) {
      frames.push_back(PlaceToJson(place));
      if (!place.qualified.empty())
        frames.back()["qualified"] = place.qualified;
    }
    threads.push_back({{"thread_id", stack.thread_id}, {"frames", frames}});
    if (!stack.fault.empty()) threads.back()["fault"] = stack.fault;
    if (stack.native_id != 0) threads.back()["native_id"] = stack.native_id;
    if (!stack.subclassed.empty())
      threads.back()["subclassed"] = stack.subclassed;
    if (stack.evaluations) threads.back()["evaluations"] = *stack.evaluations;
  }
  Json json = Json::object({{"threads", threads}});
  if (!stacks.fault.empty()) json["fault"] = stacks.fault;
  return json;
}

model::Stacks StacksFromJson(const JsonView& json, NativeReader native) {
  model::Stacks stacks;
  json.Read("fault", stacks.fault);
  for (const JsonView& thread : json["threads"].Items()) {
    model::Stack& stack = stacks.threads.emplace_back();
    thread.Read("thread_id", stack.thread_id);
    thread.Read("fault", stack.fault);
    thread.Read("native_id", stack.native_id);
    if (const auto names = thread.Find("subclassed")) {
      for (const std::string& name : names->Strings())
        stack.subclassed.insert(name);
    }
    for (const JsonView& frame : thread["frames"].Items()) {
      if (auto place = PlaceFrom(frame, native))
        stack.frames.push_back(std::move(*place));
    }
    if (const auto evaluations = thread.Find("evaluations"))
      stack.evaluations = evaluations->Integers<size_t>();
  }
  return stacks;
}

}  // namespace plumbline::targets::frames
