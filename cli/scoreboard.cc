#include "harness/fuzz/scoreboard.h"

#include "cli/command.h"
#include "cli/engine_options.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

int Scoreboard(CommandLine& arguments) {
  EngineOptions engine;
  std::vector<std::string> names;
  double goal = 0;
  std::optional<int64_t> seeds;
  bool json = false;
  arguments.List("BUG", "BUG", names,
                 "Planted bugs or subjects (default: all)");
  engine.Declare(arguments);
  arguments.Duration("--time", goal,
                     "The goal for each bug (default 10s; 60s on AFL++)");
  arguments.Number("--seeds", seeds, 1, 1000,
                   "Trials for each bug (default 5)");
  arguments.Flag("--json", json, "Print JSON");
  arguments.Parse();

  if (goal == 0) goal = engine.engine() == harness::Engine::kAfl ? 60 : 10;
  const harness::Scoreboard board = harness::RunScoreboard(
      engine.Choose(names, harness::Sought::kPlantedBugs), seeds.value_or(5),
      goal, engine.jobs());
  Print(json ? Dump(board.ToJson()) : board.Text());
  return board.Count().ExitStatus();
}

const Registered<Command> kScoreboardCommand(
    {"scoreboard",
     "Time how soon fuzzing finds each planted bug, from an empty corpus",
     "plumbline scoreboard inlining", Scoreboard});

}  // namespace
}  // namespace plumbline::cli
