// What `repro` prints, and the regressions that it saves.
#include "harness/fuzz/repro.h"
#include "harness/runtime/install.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"
#include "targets/engine/regression.h"

namespace plumbline::harness {

Tally ReproReport::Count() const {
  Tally tally{.skipped = skipped.size()};
  for (const Reproduced& result : results) {
    ++(result.crash             ? tally.failed
       : result.not_run.empty() ? tally.passed
                                : tally.not_run);
  }
  return tally;
}

std::string ReproReport::Text() const {
  std::string text;
  std::string advice;
  for (const Reproduced& result : results) {
    text += Format("{} ({}{}{})\n", Printable(result.files[0]),
                   Printable(result.target), result.sizes.empty() ? "" : ", ",
                   result.sizes);
    if (result.files.size() > 1) {
      text += Format("  and {} with the same cause\n",
                     Counted(result.files.size() - 1, "more file"));
    }
    if (result.input)
      text += Indent(PrintableLines(result.input->Describe()), "  ");
    if (!result.conventions.empty())
      text += Format("  conventions: {}\n", Printable(result.conventions));
    if (result.crash) {
      text += Format("  {}: {}\n{}", Paint(Colour::kRed, "FINDING"),
                     result.crash->cause, Indent(result.crash->report, "    "));
      for (const std::string& cause : result.other_causes)
        text += Format("  also: {}\n", cause);
      if (!result.command.empty())
        text += Format("  repeat: {}\n", PrintableLines(result.command));
      text += "\n";
    } else if (result.not_run.empty()) {
      text += Format("  {}\n\n", Paint(Colour::kGreen, "ok"));
    } else {
      text += Format("  {}: {}\n\n", Paint(Colour::kYellow, "NOT RUN"),
                     result.not_run);
    }
    if (result.not_run == Reproduced::kNoTarget)
      advice = "; say what found the input, with --fuzzer or --target";
  }
  for (const std::string& what : skipped)
    text += Format("Skipped: {}\n", Printable(what));
  std::string summary = Counted(Count().failed, "distinct finding");
  if (!skipped.empty()) summary += Format(", {} skipped", skipped.size());
  return text + Count().Footer(summary + advice);
}

Json ReproReport::ToJson() const {
  Json items = Json::array();
  for (const Reproduced& result : results) {
    Json item = {{"files", result.files},
                 {"target", result.target},
                 {"ok", !result.crash && result.not_run.empty()}};
    if (!result.not_run.empty()) item["not_run"] = result.not_run;
    if (result.input) {
      item["subject"] = result.subject->name;
      item["meaning"] = result.input->Describe();
      item["case"] = result.input->ToRegression();
    }
    if (result.crash) {
      item["cause"] = result.crash->cause;
      item["report"] = result.crash->report;
      item["other_causes"] = result.other_causes;
    }
    if (!result.command.empty()) {
      item["conventions"] = result.conventions;
      item["command"] = result.command;
    }
    items.push_back(std::move(item));
  }
  return {{"version", 1},
          {"ok", Count().ok()},
          {"results", items},
          {"skipped", skipped}};
}

void SaveRegressions(const ReproReport& report, const std::string& name,
                     std::string folder) {
  if (folder.empty()) {
    const std::string shipped = RealPath(DataRoot() + "/regressions");
    const bool in_checkout = Exists(DirectoryName(shipped) + "/CMakeLists.txt");
    folder =
        in_checkout && !IsDirectory("regressions") ? shipped : "regressions";
  }
  const std::vector<Reproduced>& results = report.results;
  const size_t findings = report.Count().failed;
  if (findings == 0 && (results.size() > 1 || !report.Count().ok())) {
    throw InputError(
        "--save: nothing failed; to save an input that passes, give one file "
        "and its --target");
  }
  std::vector<std::string> paths;
  std::vector<std::string> texts;
  for (const Reproduced& result : results) {
    if (findings > 0 && !result.crash) continue;
    paths.push_back(
        Format("{}/{}/{}{}.json", folder, result.subject->name, name,
               findings > 1 ? Format("-{}", paths.size() + 1) : ""));
    Json origin = {{"source", BaseName(result.files[0])},
                   {"target", result.target},
                   {"truth", "the model"}};
    if (result.crash) origin["note"] = result.crash->cause;
    texts.push_back(DumpRegression(*result.subject, *result.input, origin));
    if (Exists(paths.back()) && ReadFile(paths.back()) != texts.back()) {
      throw InputError(Printable(paths.back()) +
                       " exists; choose another name");
    }
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    MakeDirectories(DirectoryName(paths[i]));
    if (!Exists(paths[i])) WriteFileAtomically(paths[i], texts[i]);
    PrintNote("Saved " + Printable(paths[i]));
  }
}

}  // namespace plumbline::harness
