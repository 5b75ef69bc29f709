// speedscope's JSON: a table of frames, and each thread's stacks or events.
#include <utility>

#include "harness/formats/formats.h"

namespace plumbline::harness {

void ReadSpeedscope(const JsonView& json, StackBuilder& stack) {
  std::vector<PrintedFrame> table;
  for (const JsonView& frame : json["shared"]["frames"].Items())
    table.push_back({frame["name"].String(), NumberOrZero(frame, "line")});
  const auto push = [&](const JsonView& index) {
    if (index.Integer<size_t>() >= table.size())
      index.Fail("there is no such frame");
    stack.Push(table[index.Integer<size_t>()]);
  };
  for (const JsonView& profile : json["profiles"].Items()) {
    // Other weights are times, which do not say how many samples there were.
    const bool counts =
        profile.Find("unit") && profile["unit"].String() == "none";
    const std::vector<JsonView> weights =
        counts ? ItemsOrNone(profile, "weights") : std::vector<JsonView>();
    size_t number = 0;
    for (const JsonView& sample : ItemsOrNone(profile, "samples")) {
      for (const JsonView& index : sample.Items()) push(index);
      stack.Emit(number < weights.size() ? weights[number++].Real() : 1);
      stack.frames.clear();
    }
    double last = 0;
    for (const JsonView& event : ItemsOrNone(profile, "events")) {
      if (event["at"].Real() > std::exchange(last, event["at"].Real()) &&
          !stack.frames.empty())
        stack.Emit(1);
      if (event["type"].String() == "O") {
        push(event["frame"]);
      } else if (stack.frames.empty()) {
        event.Fail("it closes a frame that is not open");
      } else {
        stack.frames.pop_back();
      }
    }
    stack.frames.clear();
  }
}

}  // namespace plumbline::harness
