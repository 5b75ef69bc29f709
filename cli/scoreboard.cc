#include "harness/fuzz/scoreboard.h"

#include "cli/command.h"
#include "cli/engine_options.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

class Scoreboard : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.List("BUG", "BUG", names_,
                   "Planted bugs or subjects (default: all)");
    engine_.Declare(arguments);
    arguments.Duration("--time", goal_,
                       "The goal for each bug (default 10s; 60s on AFL++)");
    arguments.Number("--seeds", seeds_, 1, 1000,
                     "Trials for each bug (default 5)");
    arguments.Flag("--json", json_, "Print JSON");
  }

  int Run() override {
    if (goal_ == 0) goal_ = engine_.engine() == harness::Engine::kAfl ? 60 : 10;
    const harness::Scoreboard board = harness::RunScoreboard(
        engine_.Choose(names_, harness::Sought::kPlantedBugs),
        seeds_.value_or(5), goal_, engine_.jobs());
    Print(json_ ? Dump(board.ToJson()) : board.Text());
    return board.Count().ExitStatus();
  }

 private:
  EngineOptions engine_;
  std::vector<std::string> names_;
  double goal_ = 0;
  std::optional<int64_t> seeds_;
  bool json_ = false;
};

const Registered<CommandSpec> kScoreboardCommand(
    {"scoreboard",
     "Time how soon fuzzing finds each planted bug, from an empty corpus",
     "plumbline scoreboard inlining", Make<Scoreboard>});

}  // namespace
}  // namespace plumbline::cli
