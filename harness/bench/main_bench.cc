// Runs the registered benchmarks, and reports each row as a ratio to its peer.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <utility>

#include "harness/bench/bench.h"
#include "harness/process/interrupt.h"
#include "harness/runtime/install.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/tally.h"
#include "support/terminal.h"

namespace plumbline::bench {
namespace {

// The sides take turns, so that a slow spell of the machine hits both.
constexpr size_t kRounds = 7;
constexpr double kSecondsPerTurn = 0.15;
// A row that is slower than this has fewer rounds, but at least three.
constexpr double kSecondsPerRow = 8;

// Per unit, in Google Benchmark's last run.
Cost TakeTurn(const Side& side) {
  struct : benchmark::BenchmarkReporter {
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& /*runs*/) override {}
  } silent;
  Cost total;
  benchmark::ClearRegisteredBenchmarks();
  benchmark::RegisterBenchmark("side",
                               [&](benchmark::State& state) {
                                 for (total = {0, 0, 0}; state.KeepRunning();) {
                                   harness::ThrowIfInterrupted();
                                   const Cost cost = side.run_batch();
                                   state.SetIterationTime(cost.seconds);
                                   total = {total.seconds + cost.seconds,
                                            total.units + cost.units,
                                            total.bytes + cost.bytes};
                                 }
                               })
      ->UseManualTime()
      ->MinTime(kSecondsPerTurn);
  benchmark::RunSpecifiedBenchmarks(&silent);
  return {total.seconds / total.units, 1, total.bytes / total.units};
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::string ShowTime(double seconds) {
  if (seconds < 1e-6) return Format("{:.3g} ns", seconds * 1e9);
  if (seconds < 1e-3) return Format("{:.3g} us", seconds * 1e6);
  return seconds < 1 ? Format("{:.3g} ms", seconds * 1e3)
                     : Format("{:.3g} s", seconds);
}

std::string ShowBytes(double bytes) {
  return bytes < 1e6 ? Format("{:.1f} B", bytes)
                     : Format("{:.1f} MB", bytes / 1e6);
}

std::string Processor() {
  const std::string info = ReadFile("/proc/cpuinfo");
  for (const std::string_view line : SplitLines(info)) {
    if (line.starts_with("model name")) {
      return std::string(Trim(line.substr(line.find(':') + 1)));
    }
  }
  return "unknown processor";
}

double FloorOf(const Row& row) {
  const JsonView floors =
      LoadJson(PLUMBLINE_SOURCE_DIR "/harness/bench/floors.json");
  const std::optional<JsonView> floor = floors.Find(row.work);
  return floor ? floor->Real() : row.goal / 2;
}

class Report {
 public:
  void Measure(const std::string& benchmark, const Row& row) {
    PrintNote(Format("{}: {}", benchmark, row.work));
    std::vector<std::pair<Cost, Cost>> rounds;
    for (const double end = Now() + kSecondsPerRow;
         rounds.size() <
         (Now() < end ? kRounds : std::max<size_t>(3, rounds.size() | 1));)
      rounds.push_back({TakeTurn(row.ours), TakeTurn(row.peer)});
    const auto ratio = [&](const std::string& what, double Cost::*of,
                           double goal, double floor, auto show) -> Json {
      const double ours =
          Median(Map(rounds, [&](auto each) { return each.first.*of; }));
      const double peer =
          Median(Map(rounds, [&](auto each) { return each.second.*of; }));
      const auto ratios = Map(
          rounds, [&](auto each) { return each.second.*of / each.first.*of; });
      const double median = Median(ratios);
      AddLine(benchmark,
              {what, show(ours), row.peer.name, show(peer),
               Format("{:.2f}", median), Format("{:g}", goal),
               Format("{:g}", floor)},
              median >= goal, median >= floor);
      return {{"ours", ours},
              {"peer", peer},
              {"ratio", median},
              {"goal", goal},
              {"floor", floor},
              {"met", median >= goal},
              {"ratio_by_round", ratios}};
    };
    Json json = {{"benchmark", benchmark},
                 {"work", row.work},
                 {"unit", row.unit},
                 {"ours", row.ours.name},
                 {"peer", row.peer.name}};
    json["seconds"] = ratio(Format("{}, per {}", row.work, row.unit),
                            &Cost::seconds, row.goal, FloorOf(row), ShowTime);
    if (const auto goal = row.memory_goal)
      json["bytes"] =
          ratio("- memory", &Cost::bytes, *goal, *goal / 2, ShowBytes);
    json["limits"] = Json::array();
    for (const auto& [what, value, most] : row.limits) {
      AddLine(benchmark,
              {"- " + what, Format("{:.4g}", value), "", "", "",
               Format("<= {:.4g}", most), ""},
              value <= most, true);
      json["limits"].push_back({{"what", what},
                                {"value", value},
                                {"most", most},
                                {"met", value <= most}});
    }
    rows_.push_back(std::move(json));
  }

  void Run(const Benchmark& each) {
    try {
      each.run([&](const Row& row) { Measure(each.name, row); });
    } catch (const Mismatch& mismatch) {
      ++tally_.failed;
      failures_.push_back(Format("{}: the answers differ: {}", each.name,
                                 PrintableLines(mismatch.what())));
    } catch (const InputError& error) {
      ++(dynamic_cast<const Unavailable*>(&error) != nullptr ? tally_.skipped
                                                             : tally_.not_run);
      PrintNote(Format("{}: {}", each.name, PrintableLines(error.what())));
    }
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }

  [[nodiscard]] bool HasEveryRow() const {
    return failures_.empty() && tally_.skipped + tally_.not_run == 0;
  }

  [[nodiscard]] std::string Text() const {
    return Format(
        "{}\n{}{}", LayOutTable(table_, "<><>>>><"),
        failures_.empty() ? "" : Join(failures_, "\n") + "\n",
        tally_.Footer(Format("{}, {} missed, on {} x {}", tally_.Counts(),
                             Counted(missed_, "goal"), Cores(), Processor())));
  }

  [[nodiscard]] Json ToJson() const {
    return {{"version", 1},         {"processor", Processor()},
            {"cores", Cores()},     {"compiler", __VERSION__},
            {"ok", tally_.ok()},    {"rows", rows_},
            {"failures", failures_}};
  }

  // It drops every old table, so that the page has the figures of one run.
  // Under
  // "<!-- rows: A B -->" go the benchmarks that have A or B in their names.
  [[nodiscard]] std::string Page(std::string_view old) const {
    const auto markdown = [&](size_t i) {
      return "| " + WithoutColour(Join(table_[i], " | ")) + " |\n";
    };
    std::string page;
    for (const std::string_view line : SplitLines(old)) {
      if (line.starts_with('|')) continue;
      page.append(line).append("\n");
      if (line == "<!-- machine -->")
        page += Format(
            "| Processor | Cores | Compiler |\n|---|---|---|\n| {} | {} | {} "
            "|\n",
            Processor(), Cores(), __VERSION__);
      if (!line.starts_with("<!-- rows: ")) continue;
      page += markdown(0) + "|---|--:|---|--:|--:|--:|--:|---|\n";
      for (size_t i = 1; i < table_.size(); ++i) {
        const auto is_named = [&](auto word) {
          return Contains(owners_[i - 1], word);
        };
        if (std::ranges::any_of(Split(line, " "), is_named))
          page += markdown(i);
      }
    }
    return page;
  }

 private:
  static int Cores() { return benchmark::CPUInfo::Get().num_cpus; }

  void AddLine(const std::string& benchmark, TableRow cells, bool met,
               bool holds_floor) {
    ++(holds_floor ? tally_.passed : tally_.failed);
    missed_ += met ? 0 : 1;
    cells.push_back(!holds_floor ? Paint(Colour::kRed, "BELOW ITS FLOOR")
                    : met        ? "ok"
                                 : Paint(Colour::kYellow, "MISSED"));
    table_.push_back(std::move(cells));
    owners_.push_back(benchmark);
  }

  std::vector<TableRow> table_ = {
      {"Work", "Ours", "Peer", "Peer's", "Ratio", "Goal", "Floor", "Verdict"}};
  std::vector<std::string> owners_;  // Of each line below the heading.
  Json rows_ = Json::array();
  std::vector<std::string> failures_;
  Tally tally_;
  size_t missed_ = 0;
};

std::vector<Benchmark> Select(const std::vector<std::string>& prefixes) {
  std::vector<Benchmark> all = Registered<Benchmark>::All();
  std::ranges::sort(all, {}, &Benchmark::name);
  if (prefixes.empty()) return all;
  std::vector<Benchmark> chosen;
  for (const std::string& prefix : prefixes) {
    const size_t before = chosen.size();
    for (const Benchmark& each : all) {
      if (each.name.starts_with(prefix)) chosen.push_back(each);
    }
    if (chosen.size() > before) continue;
    throw InputError(
        Format("usage: ci/bench [--json] [--page | NAME...], with names or "
               "prefixes from: {}",
               Join(Map(all, &Benchmark::name), " ")));
  }
  return chosen;
}

int Main(std::vector<std::string> words) {
  const bool json = std::erase(words, "--json") > 0;
  const bool page = std::erase(words, "--page") > 0;
  if (std::erase(words, "--needs") > 0) {
    for (const Benchmark& each : Select(words))
      Print(Join(each.needs, "\n") + "\n");
    return 0;
  }
  if (page && !words.empty()) throw InputError("--page runs every benchmark");
  Report report;
  for (const Benchmark& each : Select(words)) report.Run(each);
  constexpr const char* kPage = PLUMBLINE_SOURCE_DIR "/docs/performance.md";
  if (page && report.HasEveryRow())
    WriteFileAtomically(kPage, report.Page(ReadFile(kPage)));
  const std::string tree = DirectoryName(DirectoryName(harness::ProgramPath()));
  WriteFileAtomically(tree + "/bench.json", Dump(report.ToJson()));
  Print(json ? Dump(report.ToJson()) : report.Text());
  return report.tally().ExitStatus();
}

}  // namespace
}  // namespace plumbline::bench

int main(int argc, char** argv) {
  plumbline::harness::InstallInterruptHandlers();
  try {
    return plumbline::bench::Main({argv + 1, argv + argc});
  } catch (const plumbline::harness::Interrupted& stop) {
    return 128 + stop.signal;
  } catch (const std::exception& error) {
    plumbline::PrintNote(plumbline::PrintableLines(error.what()));
    return plumbline::kCouldNotRun;
  }
}
