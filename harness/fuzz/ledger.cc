#include "harness/fuzz/ledger.h"

#include <algorithm>
#include <cmath>

#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::harness {
namespace {

constexpr int kLedgerVersion = 1;

double Rounded(double seconds) { return std::round(seconds * 100) / 100; }

}  // namespace

Ledger Ledger::Load(const std::string& path) {
  const JsonView file = LoadJson(path);
  file.RequireVersion(kLedgerVersion);
  Ledger ledger;
  for (const JsonView& item : file["targets"].Items()) {
    Series& series =
        ledger.SeriesOf(item["name"].String(), item["engine"].String());
    series.seconds = item["seconds"].Real();
    series.executions = item["executions"].Integer<uint64_t>();
    series.corpus_size = item["corpus_size"].Integer<size_t>();
    item.Read("stability", series.stability);
    for (const JsonView& point : item["coverage_over_time"].Items()) {
      series.points.push_back(
          {point["seconds"].Real(), point["edges"].Integer<uint64_t>()});
    }
  }
  for (const JsonView& item : file["findings"].Items()) {
    ledger.findings.push_back(
        {item["target"].String(), item["group"].String(),
         item["cause"].String(), item["input"].String(),
         item["meaning"].String(), item["report"].String(),
         item["command"].String(), item["fuzzer"].String(),
         item["planted"].String(), item["hits"].Integer<uint64_t>(),
         item["fixed"].Bool()});
    CampaignFinding& finding = ledger.findings.back();
    item.Read("build", finding.build);
    finding.id = targets::AsId(finding.cause);
    item.Read("id", finding.id);
    if (const auto variants = item.Find("variants");
        variants && !variants->Items().empty())
      finding.variants = variants->Strings();
    item.Read("conventions", finding.conventions);
    finding.missing =
        !finding.fixed && !Exists(DirectoryName(path) + "/" + finding.input);
  }
  return ledger;
}

Json Ledger::ToJson() const {
  Json targets = Json::array();
  for (const Series& one : series) {
    Json points = Json::array();
    for (const auto& [seconds, edges] : one.points)
      points.push_back({{"seconds", Rounded(seconds)}, {"edges", edges}});
    targets.push_back({{"name", one.name},
                       {"engine", one.engine},
                       {"seconds", Rounded(one.seconds)},
                       {"executions", one.executions},
                       {"edges", one.coverage()},
                       {"corpus_size", one.corpus_size},
                       {"stability", one.stability},
                       {"starved", starved.contains(one.name)},
                       {"coverage_over_time", points}});
  }
  Json found = Json::array();
  for (const CampaignFinding& finding : findings) {
    found.push_back({{"target", finding.fuzzer},
                     {"group", finding.group},
                     {"cause", finding.cause},
                     {"input", finding.input},
                     {"meaning", finding.meaning},
                     {"report", finding.report},
                     {"command", finding.command},
                     {"fuzzer", finding.users_fuzzer},
                     {"planted", finding.planted},
                     {"hits", finding.hits},
                     {"fixed", finding.fixed},
                     {"build", finding.build},
                     {"missing", finding.missing},
                     {"id", finding.id},
                     {"variants", finding.variants},
                     {"conventions", finding.conventions},
                     {"known", IsKnown(finding)}});
  }
  const Json asked =
      Map(suites, [](const Conformance& each) { return each.report.ToJson(); });
  const Report report = ToReport();
  return {{"version", kLedgerVersion},
          {"ok", Count().ok()},
          {"targets", targets},
          {"findings", found},
          {"not_run", NotRun()},
          {"starved", Starved()},
          {"unexpected_passes", report.unexpected_passes},
          {"suites", asked},
          {"notes", report.notes}};
}

Series& Ledger::SeriesOf(const std::string& name, const std::string& engine) {
  for (Series& one : series) {
    if (one.name == name && one.engine == engine) return one;
  }
  return series.emplace_back(Series{name, engine});
}

size_t Ledger::OpenFindings() const {
  return std::ranges::count(findings, false, &CampaignFinding::fixed);
}

uint64_t Ledger::Executions() const {
  uint64_t total = 0;
  for (const Series& one : series) total += one.executions;
  return total;
}

std::vector<std::string> Ledger::NotRun() const {
  std::vector<std::string> reasons = untried;
  for (const CampaignFinding& finding : findings) {
    if (!finding.missing) continue;
    reasons.push_back(Format("{} is missing, so its finding stays open: {}",
                             finding.input, finding.cause));
  }
  for (const auto& [name, count] : executed) {
    if (count == 0) reasons.push_back(name + " executed no input in this run");
  }
  return reasons;
}

std::vector<std::string> Ledger::Starved() const {
  std::vector<std::string> reasons;
  for (const auto& [name, causes] : starved) {
    reasons.push_back(
        Format("{} kept dying, so the code behind these got little fuzzing: {}",
               name, Join(causes, "; ")));
  }
  return reasons;
}

Tally Ledger::Count() const { return ToReport().Count(); }

}  // namespace plumbline::harness
