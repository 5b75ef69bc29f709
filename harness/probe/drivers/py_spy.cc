#include "harness/probe/driver.h"
#include "support/json.h"

namespace plumbline::harness {
namespace {

std::vector<Frames> ParsePySpy(std::string_view output) {
  const JsonView json = ParseJson(output, "py-spy's output");
  std::vector<Frames> threads;
  for (const JsonView& thread : json.Items()) {
    Frames& frames = threads.emplace_back();
    for (const JsonView& frame : thread["frames"].Items()) {
      if (frame.Find("module")) continue;  // Only native frames have one.
      frames.push_back({frame["name"].String(), frame["filename"].String(),
                        frame["line"].Integer<int32_t>()});
    }
  }
  return threads;
}

const Registered<Driver> kPySpyDriver(
    {.name = "py-spy",
     .command = {"{profiler}", "dump", "--json", "--pid", "{pid}"},
     .parse = ParsePySpy,
     .refusals = {"unsupported version of python"},
     .native_option = "--native"});

}  // namespace
}  // namespace plumbline::harness
