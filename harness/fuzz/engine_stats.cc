#include "harness/fuzz/worker.h"

#include <algorithm>

#include "harness/fuzz/fuzzer.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

std::string_view WordAfter(std::string_view text, std::string_view label) {
  const size_t at = text.rfind(label);
  if (at == std::string_view::npos) return "";
  text = text.substr(at + label.size(), 40);
  return TakeWord(text, " :\t\n%");
}

uint64_t NumberAfter(std::string_view text, std::string_view label) {
  return ParseNumber<uint64_t>(ReplaceAll(WordAfter(text, label), ",", ""))
      .value_or(0);
}

// From the last whole row. The columns differ between versions of AFL++.
uint64_t PlotCell(std::string_view plot, std::string_view column) {
  const auto rows = Split(plot.substr(0, plot.rfind('\n') + 1), "\n");
  if (rows.empty()) return 0;
  const auto names = Split(rows.front(), "#, ");
  const auto cells = Split(rows.back(), ", ");
  const size_t at = std::ranges::find(names, column) - names.begin();
  if (at >= std::min(names.size(), cells.size())) return 0;
  return ParseNumber<uint64_t>(cells[at]).value_or(0);
}

}  // namespace

WorkerStats ReadLibFuzzerStats(std::string_view log, double seconds,
                               bool died) {
  const auto executions_at = [&](std::string_view mark) {
    return NumberAfter(log.substr(0, log.rfind(mark)), "\n#");
  };
  WorkerStats stats{std::max(NumberAfter(log, "number_of_executed_units"),
                             executions_at("cov:")),
                    NumberAfter(log, "cov:")};
  if (!died) return stats;
  // It must start and read the corpus again, and loses what it had learnt.
  constexpr double kRestartSeconds = 0.25;
  const double rereading = static_cast<double>(executions_at("INITED") + 1) /
                           static_cast<double>(stats.executions + 1);
  const double hung = Contains(log, "libFuzzer: timeout") ? kHangSeconds : 0;
  stats.wasted =
      std::min(seconds, kRestartSeconds + hung + rereading * seconds);
  return stats;
}

WorkerStats ReadAflStats(std::string_view log, std::string_view fuzzer_stats,
                         std::string_view plot_data, double seconds) {
  // The plot is written more often.
  const auto latest = [&](std::string_view key, std::string_view column) {
    return std::max(NumberAfter(fuzzer_stats, key),
                    PlotCell(plot_data, column));
  };
  WorkerStats stats{latest("execs_done", "total_execs"),
                    latest("edges_found", "edges_found")};
  const std::string stability(WordAfter(fuzzer_stats, "stability"));
  if (const auto hundredths = ParseNumber<int>(ReplaceAll(stability, ".", "")))
    stats.stability = *hundredths / 100.0;
  // It does not count repeated crashes, but they show in its speed, which is
  // otherwise above the one that it measured on the corpus.
  constexpr uint64_t kSlowdown = 2;
  const uint64_t busy = stats.executions * NumberAfter(log, " us (average:");
  const uint64_t elapsed = latest("run_time", "relative_time") * 1'000'000;
  if (busy > 0 && kSlowdown * busy < elapsed) stats.wasted = seconds;
  return stats;
}

}  // namespace plumbline::harness
