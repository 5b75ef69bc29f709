// `jfr print --json`: a list of events, too long to hold.
#include "harness/formats/formats.h"

namespace plumbline::harness {

void ReadJfrEvent(const JsonView& event, StackBuilder& stack) {
  if (event["type"].String() != "jdk.ExecutionSample") return;
  const std::optional<JsonView> trace = event["values"].Find("stackTrace");
  if (!trace) return;
  for (const JsonView& frame : (*trace)["frames"].Items())
    stack.Push(
        {frame["method"]["name"].String(), NumberOrZero(frame, "lineNumber")});
  stack.EmitLeafFirst(1,
                      trace->Find("truncated") && (*trace)["truncated"].Bool());
}

}  // namespace plumbline::harness
