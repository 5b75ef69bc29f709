// Line tables against the shipped vectors and against real interpreters.
#include <algorithm>

#include "harness/check/step.h"
#include "harness/runtime/install.h"
#include "harness/subjects/linetable/ask_cpython.h"
#include "oracles/linetable/generator.h"
#include "support/clock.h"
#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::harness {
namespace {

namespace generator = oracle::linetable;
namespace subject = targets::linetable;

constexpr size_t kMostFailures = 100;

void Compare(const subject::Recorded& recorded, CheckRow& row) {
  row.count += recorded.answers.size();
  const targets::Verdict finding = subject::CheckRecorded(recorded);
  if (finding && row.failures.size() < kMostFailures) {
    row.failures.push_back(finding->cause + ": " + finding->detail);
  }
}

// One interpreter's trouble must not hide the others' results.
void AddRow(CheckContext& context, CheckRow row,
            const std::function<void(CheckRow&)>& fill) {
  try {
    fill(row);
  } catch (const CannotAsk& reason) {
    row.skipped = reason.what();
  } catch (const InputError& error) {
    row.not_run = error.what();
  }
  context.rows.push_back(std::move(row));
}

void CheckVectors(CheckContext& context) {
  CheckRow row{
      "line tables: vectors",
      "CPython 2.7 to " + PythonName(subject::kPythons.back()) + ", recorded",
      0, "code unit"};
  for (const int python : subject::kPythons) {
    context.progress.Show("vectors: " + PythonName(python));
    for (const auto& recorded :
         subject::LoadVectors(DataRoot(), python).cases) {
      Compare(recorded, row);
    }
  }
  context.rows.push_back(row);
}

void CheckStandardLibraries(CheckContext& context) {
  if (context.pythons.empty()) {
    context.rows.push_back(
        {"line tables: stdlib",
         "CPython",
         0,
         "",
         {},
         "no interpreter was found on PATH or under pyenv, so "
         "line tables ran on the shipped vectors only"});
  }
  size_t left = context.pythons.size();
  for (const Python& python : context.pythons) {
    std::optional<double> seconds =
        (context.deadline - Now()) / static_cast<double>(left--);
    if (context.full) seconds.reset();
    const std::string name =
        "CPython " + python.release + (python.free_threaded ? "t" : "");
    AddRow(
        context, {"line tables: stdlib", name, 0, "code unit"},
        [&](CheckRow& row) {
          const Swept swept = SweepStandardLibrary(
              python, seconds, [&](const subject::Recorded& recorded) {
                Compare(recorded, row);
                context.progress.Show(Format("standard library of {}: {}", name,
                                             Counted(row.count, row.unit)));
              });
          row.what = Format("line tables: stdlib, {} of {}",
                            WithCommas(swept.read - swept.not_compiled),
                            Counted(swept.files, "file"));
          if (context.full && swept.not_compiled > 0) {
            row.note = Format("{} itself cannot compile {} of its library.",
                              name, Counted(swept.not_compiled, "file"));
          }
        });
  }
}

std::vector<subject::Request> GenerateTables(int python, size_t count) {
  oracle::Random random(python);
  std::vector<subject::Request> tables;
  while (tables.size() < count) {
    const Bytes choices = random.Bytes(
        generator::kHeaderSize + generator::kRecordSize * random.Below(12));
    generator::Generated generated =
        Generate(python, generator::Scale::kExtreme, generator::Harm::kNever,
                 oracle::Choices(choices));
    if (generated.first_line < 1) continue;  // A code object refuses it.
    int64_t size = 0;
    for (const generator::Run& run : generated.runs) size += run.width;
    // CPython 3.10 reads out of bounds past the last range.
    if (python != 310) size += 4;
    tables.push_back({python,
                      generated.first_line,
                      std::move(generated.table),
                      {static_cast<int32_t>(size)}});
  }
  return tables;
}

void CheckModel(CheckContext& context) {
  CheckRow row{"line tables: generated", "", 0, "code unit"};
  size_t asked = 0;
  for (const Python& python : context.pythons) {
    context.progress.Show("generated tables: CPython " + python.release);
    try {
      AskAboutTables(
          python, GenerateTables(python.version, context.full ? 5000 : 150),
          [&](const subject::Recorded& recorded) { Compare(recorded, row); });
      ++asked;
    } catch (const CannotAsk& reason) {
      context.rows.push_back(
          {row.what, "CPython " + python.release, 0, "", {}, reason.what()});
    }
  }
  row.against = Counted(asked, "interpreter");
  if (asked == 0) row.skipped = "it needs an interpreter";
  context.rows.push_back(row);
}

const Registered<CheckStep> kVectors({"vectors", 10, 0, CheckVectors});
const Registered<CheckStep> kModel({"model", 20, 0, CheckModel});
const Registered<CheckStep> kStdlib({"stdlib", 21, 4, CheckStandardLibraries});

}  // namespace
}  // namespace plumbline::harness
