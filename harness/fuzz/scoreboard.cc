#include "harness/fuzz/scoreboard.h"

#include <algorithm>
#include <list>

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

// A crash counts only if the bug is its cause: our own decoder must pass it.
bool BlamesTheBug(Fuzzer fuzzer, const std::string& crash) {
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

size_t Scoreboard::Missed() const {
  return std::count_if(scores.begin(), scores.end(), [](const Score& score) {
    return !Median(score.trials, &Trial::found);
  });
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
               : Paint(Colour::kRed, "MISSED")});
  }
  return Format("{}\n{}: {} of {} found within {:g} s, by the median of {}\n",
                LayOutTable(table, "<<>>>"),
                Missed() == 0 ? Paint(Colour::kGreen, "PASS")
                              : Paint(Colour::kRed, "FAIL"),
                scores.size() - Missed(), Counted(scores.size(), "bug"), goal,
                Counted(scores.at(0).trials.size(), "seed"));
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
         {"executions",
          found ? Json(Median(score.trials, &Trial::executions)) : Json()},
         {"seconds",
          found ? Json(Median(score.trials, &Trial::seconds)) : Json()}}));
  }
  return Json::object({{"version", 1},
                       {"ok", Missed() == 0},
                       {"goal_seconds", goal},
                       {"bugs", bugs}});
}

Scoreboard RunScoreboard(const std::vector<Fuzzer>& bugs, size_t seeds,
                         double goal, size_t jobs) {
  Scoreboard board{goal};
  for (const Fuzzer& bug : bugs) board.scores.push_back({bug});
  const ScratchFolder scratch;
  Progress progress;
  std::list<std::pair<size_t, std::unique_ptr<Worker>>> running;
  for (size_t next = 0; next < bugs.size() * seeds || !running.empty();) {
    if (next < bugs.size() * seeds && running.size() < jobs) {
      const std::string folder = Format("{}/{}", scratch.path(), next);
      const Fuzzer& bug = bugs[next / seeds];
      progress.Show(Format("bug {} of {}: {}", next / seeds + 1, bugs.size(),
                           bug.planted));
      running.emplace_back(
          next / seeds,
          std::make_unique<Worker>(
              bug, WorkerPlan{folder + "/corpus", folder + "/out/w",
                              next % seeds + 1, true}));
      ++next;
      continue;
    }
    running.remove_if([&](const auto& entry) {
      Worker& worker = *entry.second;
      if (!worker.Ended(Now() + 0.005) && worker.seconds() < goal) return false;
      board.scores[entry.first].trials.push_back(Conclude(worker, goal));
      return true;
    });
  }
  return board;
}

}  // namespace plumbline::harness
