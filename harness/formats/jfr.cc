// `jfr print --json`: a list of events, too long to hold.
#include "harness/formats/formats.h"

namespace plumbline::harness {

void ReadJfrEvent(const JsonView& event, StackBuilder& stack) {
  const std::string& type = event["type"].String();
  if (type != "jdk.ExecutionSample" && type != "jdk.CPUTimeSample") return;
  const JsonView values = event["values"];
  PrintedSample sample;
  std::string id;
  if (const auto thread = values.Find(
          type == "jdk.CPUTimeSample" ? "eventThread" : "sampledThread")) {
    sample.thread = id = std::to_string(NumberOrZero(*thread, "osThreadId"));
    sample.time = stack.clock;
  }
  if (const auto trace = values.Find("stackTrace")) {
    trace->Read("truncated", sample.truncated);
    for (const JsonView& frame : (*trace)["frames"].Items())
      stack.Push({frame["method"]["name"].String(),
                  NumberOrZero(frame, "lineNumber")});
  }
  stack.EmitLeafFirst(sample);
}

}  // namespace plumbline::harness
