#include "harness/fuzz/scoreboard.h"

#include <algorithm>
#include <list>
#include <numeric>

#include "harness/fuzz/triage.h"
#include "harness/fuzz/worker.h"
#include "harness/report/progress.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"

namespace plumbline::harness {
namespace {

// A trial that found nothing counts as the longest, so most must have found it.
template <typename T>
std::optional<T> Median(std::vector<T> finds, size_t trials) {
  if (finds.size() <= trials / 2) return std::nullopt;
  std::ranges::sort(finds);
  return finds[trials / 2];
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

void AddTrial(Worker& worker, double goal, Score& score) {
  worker.Stop();
  const std::vector<std::string> crashes =
      ListWorkerFiles(worker.folder()).crashes;
  if (!crashes.empty() && worker.seconds() <= goal &&
      BlamesTheBug(worker.fuzzer(), crashes[0])) {
    score.seconds.push_back(worker.seconds());
    score.executions.push_back(worker.Stats().executions);
  } else if (worker.Stats().executions == 0) {
    score.stalled = true;
  }
}

}  // namespace

Tally Scoreboard::Count() const {
  Tally tally;
  for (const Score& score : scores) {
    // A miss says nothing if the engine never got going.
    ++(Median(score.seconds, seeds) ? tally.passed
       : score.stalled              ? tally.not_run
                                    : tally.failed);
  }
  return tally;
}

std::string Scoreboard::Text() const {
  std::vector<TableRow> table = {
      {"Planted bug", "Target", "Found", "Executions", "Seconds"}};
  for (const Score& score : scores) {
    const auto seconds = Median(score.seconds, seeds);
    table.push_back(
        {score.fuzzer.FullName(), score.fuzzer.target.target->name,
         Format("{}/{}", score.seconds.size(), seeds),
         seconds ? WithCommas(*Median(score.executions, seeds)) : "-",
         seconds ? Format("{:.2f}", *seconds)
                 : Paint(Colour::kRed, score.stalled ? "NOT RUN" : "MISSED")});
  }
  const std::string summary = Format(
      "{} of {} found within {:g} s, by the median of {}", Count().passed,
      Counted(scores.size(), "bug"), goal, Counted(seeds, "seed"));
  return LayOutTable(table, "<<>>>") + "\n" + Count().Footer(summary);
}

Json Scoreboard::ToJson() const {
  Json bugs = Json::array();
  for (const Score& score : scores) {
    bugs.push_back({{"bug", score.fuzzer.FullName()},
                    {"target", score.fuzzer.target.target->name},
                    {"engine", EngineName(score.fuzzer.engine)},
                    {"trials", seeds},
                    {"found", score.seconds.size()},
                    {"ran", Median(score.seconds, seeds) || !score.stalled},
                    {"executions", Median(score.executions, seeds)},
                    {"seconds", Median(score.seconds, seeds)}});
  }
  return {{"version", 1},
          {"ok", Count().ok()},
          {"goal_seconds", goal},
          {"bugs", bugs}};
}

Scoreboard RunScoreboard(const std::vector<Fuzzer>& bugs, size_t seeds,
                         double goal, size_t jobs) {
  Scoreboard board{seeds, goal};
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
      const WorkerPlan plan{folder + "/corpus", folder + "/out/w",
                            next % seeds + 1, true};
      running.emplace_back(next, std::make_unique<Worker>(bug, plan));
      continue;
    }
    running.remove_if([&](const auto& entry) {
      Worker& worker = *entry.second;
      if (!worker.Ended(Now() + 0.005) && worker.seconds() < goal) return false;
      restarts.Note(worker, progress);
      if (worker.killed()) {
        waiting.push_front(entry.first);
      } else {
        AddTrial(worker, goal, board.scores[entry.first / seeds]);
      }
      return true;
    });
  }
  return board;
}

}  // namespace plumbline::harness
