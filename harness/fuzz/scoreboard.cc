#include "harness/fuzz/scoreboard.h"

#include <algorithm>
#include <list>
#include <numeric>

#include "harness/fuzz/triage.h"
#include "harness/fuzz/worker.h"
#include "harness/report/progress.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"

namespace plumbline::harness {
namespace {

// A trial that found nothing counts as the longest.
template <typename T>
T Median(std::vector<Trial> trials, T Trial::*field) {
  std::sort(trials.begin(), trials.end(), [&](const Trial& a, const Trial& b) {
    return std::pair(!a.found, a.*field) < std::pair(!b.found, b.*field);
  });
  return trials[trials.size() / 2].*field;
}

size_t Found(const Score& score) {
  return std::count_if(score.trials.begin(), score.trials.end(),
                       [](const Trial& trial) { return trial.found; });
}

std::string BugName(const Score& score) {
  return score.fuzzer.target.subject->name + "/" + score.fuzzer.planted;
}

// A miss says nothing if the engine never got going.
bool Ran(const Score& score) {
  return Median(score.trials, &Trial::found) ||
         std::all_of(score.trials.begin(), score.trials.end(),
                     [](const Trial& trial) {
                       return trial.found || trial.executions > 0;
                     });
}

// A crash counts only if the bug is its cause: it must repeat, and our own
// decoder must pass it.
bool BlamesTheBug(Fuzzer fuzzer, const std::string& crash) {
  if (Replayer(fuzzer).Pass({crash})) return false;
  fuzzer.planted.clear();
  if (Replayer(fuzzer).Pass({crash})) return true;
  throw InputError(
      Format("{} fails with no planted bug; run `plumbline fuzz {}`",
             fuzzer.Name(), fuzzer.Name()));
}

Trial Conclude(Worker& worker, double goal) {
  worker.Stop();
  const std::vector<std::string> crashes =
      ListWorkerFiles(worker.folder()).crashes;
  return {!crashes.empty() && worker.seconds() <= goal &&
              BlamesTheBug(worker.fuzzer(), crashes[0]),
          worker.seconds(), worker.Stats().executions};
}

}  // namespace

Tally Scoreboard::Count() const {
  Tally tally;
  for (const Score& score : scores) {
    ++(Median(score.trials, &Trial::found) ? tally.passed
       : Ran(score)                        ? tally.failed
                                           : tally.not_run);
  }
  return tally;
}

std::string Scoreboard::Text() const {
  std::vector<std::vector<std::string>> table = {
      {"Planted bug", "Target", "Found", "Executions", "Seconds"}};
  for (const Score& score : scores) {
    const bool found = Median(score.trials, &Trial::found);
    table.push_back(
        {BugName(score), score.fuzzer.target.target->name,
         Format("{}/{}", Found(score), score.trials.size()),
         found ? WithCommas(Median(score.trials, &Trial::executions)) : "-",
         found ? Format("{:.2f}", Median(score.trials, &Trial::seconds))
               : Paint(Colour::kRed, Ran(score) ? "MISSED" : "NOT RUN")});
  }
  return LayOutTable(table, "<<>>>") + "\n" +
         Count().Footer(
             Format("{} of {} found within {:g} s, by the median of {}",
                    Count().passed, Counted(scores.size(), "bug"), goal,
                    Counted(scores.at(0).trials.size(), "seed")));
}

Json Scoreboard::ToJson() const {
  Json bugs = Json::array();
  for (const Score& score : scores) {
    const bool found = Median(score.trials, &Trial::found);
    bugs.push_back(Json::object(
        {{"bug", BugName(score)},
         {"target", score.fuzzer.target.target->name},
         {"engine", EngineName(score.fuzzer.engine)},
         {"trials", score.trials.size()},
         {"found", Found(score)},
         {"ran", Ran(score)},
         {"executions",
          found ? Json(Median(score.trials, &Trial::executions)) : Json()},
         {"seconds",
          found ? Json(Median(score.trials, &Trial::seconds)) : Json()}}));
  }
  return Json::object({{"version", 1},
                       {"ok", Count().ok()},
                       {"goal_seconds", goal},
                       {"bugs", bugs}});
}

Scoreboard RunScoreboard(const std::vector<Fuzzer>& bugs, size_t seeds,
                         double goal, size_t jobs) {
  Scoreboard board{goal};
  for (const Fuzzer& bug : bugs) {
    Replayer(bug).RequireStart();
    board.scores.push_back({bug});
  }
  const ScratchFolder scratch;
  Progress progress;
  Restarts restarts;
  std::list<size_t> waiting(bugs.size() * seeds);  // Trials, by number.
  std::iota(waiting.begin(), waiting.end(), 0);
  std::list<std::pair<size_t, std::unique_ptr<Worker>>> running;
  for (size_t started = 0; !waiting.empty() || !running.empty();) {
    if (!waiting.empty() && running.size() < jobs) {
      const size_t next = waiting.front();
      waiting.pop_front();
      const std::string folder = Format("{}/{}", scratch.path(), ++started);
      const Fuzzer& bug = bugs[next / seeds];
      progress.Show(Format("bug {} of {}: {}", next / seeds + 1, bugs.size(),
                           bug.planted));
      running.emplace_back(
          next, std::make_unique<Worker>(
                    bug, WorkerPlan{folder + "/corpus", folder + "/out/w",
                                    next % seeds + 1, true}));
      continue;
    }
    running.remove_if([&](const auto& entry) {
      Worker& worker = *entry.second;
      if (!worker.Ended(Now() + 0.005) && worker.seconds() < goal) return false;
      restarts.Note(worker, progress);
      if (worker.killed()) {
        waiting.push_front(entry.first);
      } else {
        board.scores[entry.first / seeds].trials.push_back(
            Conclude(worker, goal));
      }
      return true;
    });
  }
  return board;
}

}  // namespace plumbline::harness
