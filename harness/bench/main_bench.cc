// Runs the registered benchmarks, and reports each row as a ratio to its peer.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <utility>

#include "harness/bench/bench.h"
#include "harness/process/interrupt.h"
#include "harness/runtime/install.h"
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

// Keeps the result of Google Benchmark's last run, per unit, and prints
// nothing.
class Collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    const Run& run = runs.front();
    const double units = run.counters.at("units");
    result = {run.real_accumulated_time / units, 1,
              run.counters.at("bytes") / units};
  }

  Cost result;
};

void RunBatches(benchmark::State& state, const Side* side) {
  Cost total = {0, 0, 0};
  while (state.KeepRunning()) {
    harness::ThrowIfInterrupted();
    const Cost cost = side->run_batch();
    state.SetIterationTime(cost.seconds);
    total.units += cost.units;
    total.bytes += cost.bytes;
  }
  state.counters["units"] = total.units;
  state.counters["bytes"] = total.bytes;
}

Cost TakeTurn(const Side& side) {
  benchmark::ClearRegisteredBenchmarks();
  benchmark::RegisterBenchmark("side", RunBatches, &side)
      ->UseManualTime()
      ->MinTime(kSecondsPerTurn);
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  return collector.result;
}

// One quantity of a row, in each round.
struct Rounds {
  std::vector<double> ours;
  std::vector<double> peer;
  std::vector<double> ratios;

  void Add(double our_cost, double peer_cost) {
    ours.push_back(our_cost);
    peer.push_back(peer_cost);
    ratios.push_back(peer_cost / our_cost);
  }
};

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
    Rounds time;
    Rounds memory;
    for (size_t round = 0; round < kRounds; ++round) {
      const Cost ours = TakeTurn(row.ours);
      const Cost peer = TakeTurn(row.peer);
      time.Add(ours.seconds, peer.seconds);
      if (row.memory_goal) memory.Add(ours.bytes, peer.bytes);
    }
    Json json = {{"benchmark", benchmark},
                 {"work", row.work},
                 {"unit", row.unit},
                 {"ours", row.ours.name},
                 {"peer", row.peer.name}};
    json["seconds"] =
        AddRatio(Format("{}, per {}", row.work, row.unit), row.peer.name, time,
                 row.goal, FloorOf(row), ShowTime);
    if (row.memory_goal) {
      json["bytes"] = AddRatio("  memory", "", memory, *row.memory_goal,
                               *row.memory_goal / 2, ShowBytes);
    }
    json["limits"] = Json::array();
    for (const Limit& limit : row.limits)
      json["limits"].push_back(AddLimit(limit));
    rows_.push_back(std::move(json));
  }

  void Fail(const std::string& benchmark, std::string_view why) {
    ++tally_.failed;
    failures_.push_back(
        Format("{}: the answers differ: {}", benchmark, PrintableLines(why)));
  }

  void CouldNotRun(std::string_view why) {
    ++tally_.not_run;
    PrintNote(PrintableLines(why));
  }

  [[nodiscard]] const Tally& tally() const { return tally_; }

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

 private:
  static int Cores() { return benchmark::CPUInfo::Get().num_cpus; }

  std::string Verdict(bool met, bool holds_floor) {
    ++(holds_floor ? tally_.passed : tally_.failed);
    missed_ += met ? 0 : 1;
    if (!holds_floor) return Paint(Colour::kRed, "BELOW ITS FLOOR");
    return met ? "ok" : Paint(Colour::kYellow, "MISSED");
  }

  Json AddRatio(const std::string& what, const std::string& peer,
                const Rounds& rounds, double goal, double floor,
                std::string (*show)(double)) {
    const double ratio = Median(rounds.ratios);
    const bool met = ratio >= goal;
    table_.push_back({what, show(Median(rounds.ours)), peer,
                      show(Median(rounds.peer)), Format("{:.2f}", ratio),
                      Format("{:g}", goal), Format("{:g}", floor),
                      Verdict(met, ratio >= floor)});
    return {{"ours", Median(rounds.ours)},
            {"peer", Median(rounds.peer)},
            {"ratio", ratio},
            {"goal", goal},
            {"floor", floor},
            {"met", met},
            {"ratio_by_round", rounds.ratios}};
  }

  Json AddLimit(const Limit& limit) {
    const bool met = limit.value <= limit.most;
    table_.push_back({"  " + limit.what, Format("{:.4g}", limit.value), "", "",
                      "", Format("<= {:.4g}", limit.most), "",
                      Verdict(met, true)});
    return {{"what", limit.what},
            {"value", limit.value},
            {"most", limit.most},
            {"met", met}};
  }

  std::vector<std::vector<std::string>> table_ = {
      {"Work", "Ours", "Peer", "Peer's", "Ratio", "Goal", "Floor", "Verdict"}};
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
    throw InputError(Format(
        "usage: ci/bench [--json] [NAME...], with names or prefixes from: {}",
        Join(Map(all, &Benchmark::name), " ")));
  }
  return chosen;
}

int Main(std::vector<std::string> words) {
  const bool json = std::erase(words, "--json") > 0;
  const bool list_needs = std::erase(words, "--needs") > 0;
  const std::vector<Benchmark> chosen = Select(words);
  Report report;
  for (const Benchmark& each : chosen) {
    if (list_needs) {
      for (const std::string& need : each.needs) Print(need + "\n");
      continue;
    }
    try {
      each.run([&](const Row& row) { report.Measure(each.name, row); });
    } catch (const Mismatch& mismatch) {
      report.Fail(each.name, mismatch.what());
    } catch (const InputError& error) {
      report.CouldNotRun(Format("{}: {}", each.name, error.what()));
    }
  }
  if (list_needs) return 0;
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
