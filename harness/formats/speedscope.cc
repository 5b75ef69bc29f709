// speedscope's JSON: a table of frames, and each thread's stacks or events.
#include <utility>

#include "harness/formats/formats.h"

namespace plumbline::harness {

void ReadSpeedscope(const JsonView& json, StackBuilder& stack) {
  std::vector<PrintedFrame> table;
  for (const JsonView& frame : json["shared"]["frames"].Items())
    table.push_back(!frame.Find("line") && !frame.Find("file")
                        ? ParseFrame(frame["name"].String())
                        : PrintedFrame{frame["name"].String(),
                                       NumberOrZero(frame, "line"),
                                       TextOrEmpty(frame, "file")});
  const auto push = [&](const JsonView& index) {
    if (index.Integer<size_t>() >= table.size())
      index.Fail("there is no such frame");
    stack.Push(table[index.Integer<size_t>()]);
  };
  for (const JsonView& profile : json["profiles"].Items()) {
    const std::string thread = std::to_string(stack.clock);
    const std::string_view unit = TextOrEmpty(profile, "unit");
    const std::vector<JsonView> weights = ItemsOrNone(profile, "weights");
    // Stacks that were summed are in no order.
    const bool summed = unit == "none" &&
                        std::ranges::any_of(weights, [](const JsonView& each) {
                          return each.Real() != 1;
                        });
    const auto emit = [&](double weight) {
      stack.Emit({.weight = weight,
                  .count = unit == "none" ? weight : 1,
                  .of_allocations = unit == "bytes",
                  .thread = thread,
                  .time = summed ? std::nullopt : std::optional(stack.clock)});
    };
    size_t number = 0;
    for (const JsonView& sample : ItemsOrNone(profile, "samples")) {
      for (const JsonView& index : sample.Items()) push(index);
      emit(number < weights.size() ? weights[number++].Real() : 1);
      stack.frames.clear();
    }
    double last = 0;
    for (const JsonView& event : ItemsOrNone(profile, "events")) {
      const double at = event["at"].Real();
      if (const double start = std::exchange(last, at);
          at > start && !stack.frames.empty())
        emit(at - start);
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
