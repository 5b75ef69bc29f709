#include "harness/probe/stepped_program.h"

#include <algorithm>

#include "harness/probe/parked_program.h"
#include "harness/process/stepper.h"
#include "harness/runtime/install.h"
#include "support/format.h"
#include "support/json.h"

namespace plumbline::harness {
namespace {

using oracle::frames::kAnyLine;
using oracle::frames::Place;

// A run takes under 100,000, and a debug build's several times as many.
constexpr uint64_t kMostSteps = 10'000'000;

// What the program says of itself.
class SteppedTruth {
 public:
  explicit SteppedTruth(const JsonView& json)
      : thread_id_(json["thread_id"].Integer<uint64_t>()) {
    const auto line_of = [](const JsonView& line) {
      return line.IsNull() ? std::nullopt
                           : std::optional(line.Integer<int32_t>());
    };
    for (const JsonView& each : json["codes"].Items()) {
      Code& code = codes_[each["address"].Integer<uint64_t>()];
      code = {{each["function"].String(), each["file"].String(), kAnyLine,
               each["qualified"].String()}};
      for (const JsonView& line : each["lines"].Items())
        code.lines.push_back(line_of(line));
    }
    for (const JsonView& stacks : json["passes"].Items()) {
      auto& its = passes_.emplace_back();
      for (const JsonView& stack : stacks.Items()) {
        std::vector<Place>& frames = its.emplace_back();
        for (const JsonView& frame : stack.Items()) {
          const std::vector<JsonView> parts = frame.Items();
          frames.push_back(codes_.at(parts.at(0).Integer<uint64_t>()).place);
          frames.back().line = line_of(parts.at(1));
        }
      }
    }
  }

  void Tell(size_t count, const std::vector<RawFrame>& chain,
            SteppedState& state) const {
    PythonMemory& memory = *state.memory;
    std::vector<Place> linked;
    std::optional<Place> early;
    state.shape.clear();
    for (size_t i = 0; i < chain.size(); ++i) {
      const auto code = codes_.find(chain[i].code);
      const bool started = memory.HasStarted(chain[i]);
      if (i < 2)
        state.shape +=
            Format("{} {} {} ", chain[i].code, chain[i].owner, started);
      if (code == codes_.end()) {
        // The interpreter's own, such as that which cleans up after __init__.
        const auto name = [&](frames::Offset field) {
          return memory.Text(memory.Word(chain[i].code, field));
        };
        if (i == 0 && !started && chain[i].owner == 0) {
          early = {name(memory.layout().code.name),
                   name(memory.layout().code.file), kAnyLine};
          early->qualified = early->function;
        }
        continue;
      }
      const auto& [place, lines] = code->second;
      if (started && chain[i].unit < std::ssize(lines)) {
        linked.push_back(place);
        linked.back().line = lines[chain[i].unit];
      } else if (i == 0) {
        early = place;
      }
    }
    state.truths.clear();
    const auto add = [&](const std::vector<Place>& frames) {
      const oracle::frames::Stacks one = {{{thread_id_, frames}}};
      if (std::ranges::find(state.truths, one) != state.truths.end()) return;
      state.truths.insert(
          frames == linked ? state.truths.begin() : state.truths.end(), one);
    };
    for (std::vector<Place> frames : passes_.at(count)) {
      // Tracing does not see every instruction, so the leaf's line is that of
      // the one that its frame is at.
      const auto own =
          std::ranges::find(linked, frames[0].function, &Place::function);
      frames[0].line = own == linked.end() ? kAnyLine : own->line;
      add(frames);
      // Nor does it see the call that makes a generator.
      if (!early || *early == frames[0]) continue;
      frames.insert(frames.begin(), *early);
      add(frames);
    }
    state.linked = state.truths.at(0).threads[0].frames == linked;
    if (!state.linked) state.shape += Format("unlinked {}", linked.size());
  }

 private:
  struct Code {
    Place place;
    std::vector<std::optional<int32_t>> lines;  // By unit.
  };

  uint64_t thread_id_;
  std::map<uint64_t, Code> codes_;
  std::vector<std::vector<std::vector<Place>>> passes_;  // By count.
};

}  // namespace

void StepThrough(const Python& python,
                 const std::function<void(const SteppedState&)>& visit) {
  Subprocess child(
      IsolatedPython(python, DataRoot() + "/oracles/frames", "steps.py"));
  const JsonView report =
      ParseJson(ReportOf(child, python), "steps.py's report");
  const SteppedTruth truth(report);
  const auto mark = report["mark"].Integer<uint64_t>();
  PythonMemory memory(child.pid());
  SteppedState state = {child.pid(), &memory};
  for (const char* run : {"cold", "warm"}) {
    ReportOf(child, python);
    Stepper stepper(child.pid());
    child.Send("\n");
    memory.Refresh();
    const uint64_t thread = memory.Threads().begin()->second.at(0);
    std::tuple<uint64_t, uint64_t, std::vector<RawFrame>> last;
    for (uint64_t step = 0;; ++step) {
      if (step == kMostSteps) throw InputError("steps.py does not end");
      stepper.Step();
      memory.Refresh();
      const uint64_t count = memory.Word(mark, 0, 1);
      if (count == 0 && std::get<0>(last) != 0) break;
      if (count == 0) continue;
      const std::tuple now(count,
                           memory.Word(thread, memory.layout().thread.cframe),
                           memory.Chain(thread));
      if (std::exchange(last, now) == now) continue;
      truth.Tell(count, std::get<2>(now), state);
      state.when = Format("step {} of the {} run", WithCommas(step), run);
      visit(state);
    }
  }
}

}  // namespace plumbline::harness
