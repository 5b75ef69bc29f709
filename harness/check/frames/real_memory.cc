#include "harness/check/frames/real_memory.h"

#include "harness/conform/conform.h"
#include "harness/probe/parked_program.h"
#include "harness/probe/stepped_program.h"
#include "support/format.h"
#include "targets/frames/suite.h"

namespace plumbline::harness {

using targets::frames::RealMemory;

std::vector<RealMemory> RecordPython(const Python& python) {
  std::vector<RealMemory> all;
  for (const Scenario& scenario : ScenariosFor(python.version)) {
    // Its image would take megabytes, and generated stacks are deep too.
    if (scenario.name == "recursion") continue;
    ParkedProgram program(python, {scenario});
    oracle::frames::Stacks truth = program.report();
    std::vector<std::string> notes = {
        Format("It is parked in {}.py", scenario.name)};
    for (oracle::frames::Stack& stack : truth.threads) {
      for (oracle::frames::Place& place : stack.frames) {
        if (place.qualified.empty()) place.qualified = place.function;
      }
      for (const std::string& name : stack.subclassed)
        notes.push_back(Format("'{}' is held in a subclass of str", name));
    }
    RealMemory& real =
        all.emplace_back(PythonMemory(program.process().pid()).Record({truth}));
    real.extreme = scenario.extreme;
    if (real.subinterpreters)
      notes.emplace_back("A thread is in a subinterpreter too");
    Append(real.notes, notes);
  }
  std::map<std::string, size_t> by_shape;
  StepThrough(python, [&](const SteppedState& state) {
    const auto [shape, is_new] = by_shape.try_emplace(state.shape, all.size());
    if (is_new) {
      all.push_back(state.memory->Record(state.truths));
      all.back().notes.push_back(Format(
          "It is at {}{}", state.when,
          state.linked ? ""
                       : ", where its links lead to none of those stacks"));
    }
    ++all[shape->second].steps;
  });
  return all;
}

namespace {

RealCases MemoryOf(const std::string& given) {
  const Python python = ResolvePython(given);
  if (frames::FindLayout(python.version, python.free_threaded) == nullptr) {
    throw InputError(Format("--python {}: it is {}, not one from 3.10 to 3.15",
                            Printable(given), python.Title()));
  }
  return {python.Name(), "the memory of " + python.Title(),
          [python](const RealCases::Sink& sink) {
            for (RealMemory& each : RecordPython(python))
              sink(targets::frames::CaseOfRealMemory(std::move(each)));
          }};
}

const Registered<RealRuntime> kMemory({"frames", "--python", "PYTHON",
                                       "Also record this interpreter, at every "
                                       "instruction, and ask about its memory",
                                       MemoryOf});

}  // namespace
}  // namespace plumbline::harness
