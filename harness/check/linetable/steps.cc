// Line tables against the shipped vectors and against real interpreters.
#include "harness/check/linetable/ask_cpython.h"
#include "harness/check/step.h"
#include "harness/runtime/install.h"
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

void CheckVectors(CheckContext& context) {
  CheckRow row{
      "line tables: vectors",
      "CPython 2.7 to " + PythonName(subject::kPythons.back()) + ", recorded",
      0, "code unit"};
  for (const int python : subject::kPythons) {
    context.progress.Show("vectors: " + PythonName(python));
    for (const auto& recorded : subject::LoadVectors(DataRoot(), python)) {
      Compare(recorded, row);
    }
  }
  context.rows.push_back(row);
}

void CompareLibrary(const Python& python, std::optional<double> seconds,
                    CheckContext& context, CheckRow& row) {
  const Swept swept =
      SweepStandardLibrary(python, seconds, [&](const auto& recorded) {
        Compare(recorded, row);
        context.progress.Show(Format("standard library of {}: {}", row.against,
                                     Counted(row.count, row.unit)));
      });
  row.what += Format(", {} of {}", WithCommas(swept.read - swept.not_compiled),
                     Counted(swept.files, "file"));
  if (context.full && swept.not_compiled > 0) {
    row.note = Format("{} itself cannot compile {} of its library.",
                      row.against, Counted(swept.not_compiled, "file"));
  }
}

void CheckStandardLibraries(CheckContext& context) {
  CheckRow none{"line tables: stdlib", "CPython"};
  none.skipped =
      "no interpreter was found on PATH or under pyenv, so line tables ran on "
      "the shipped vectors only";
  if (context.pythons.empty()) context.rows.push_back(none);
  size_t left = context.pythons.size();
  for (const Python& python : context.pythons) {
    std::optional<double> seconds =
        (context.deadline - Now()) / static_cast<double>(left--);
    if (context.full) seconds.reset();
    context.Add(
        {none.what, python.Title(), 0, "code unit"},
        [&](CheckRow& row) { CompareLibrary(python, seconds, context, row); });
  }
}

void CompareGenerated(const Python& python, size_t count, CheckRow& row) {
  oracle::Random random(python.version);
  std::vector<Bytes> tables;
  std::string input;
  while (tables.size() < count) {
    const generator::Generated made =
        Generate(python.version, generator::Scale::kExtreme,
                 generator::Harm::kNever, random.Below(12), random);
    if (made.first_line < 1) continue;  // A code object refuses it.
    // CPython 3.10 reads out of bounds past the last range.
    int64_t size = python.version == 310 ? 0 : 4;
    for (const generator::Run& run : made.runs) size += run.width;
    input += Format("{} -{} {}\n", made.first_line, ToHex(made.table), size);
    tables.push_back(made.table);
  }
  size_t answered = 0;
  AskCPython(python, {"tables"}, input, [&](const JsonView& record) {
    const auto recorded = subject::ReadRecorded(python.version, record);
    if (recorded.request.table != tables.at(answered++))
      record.Fail("the interpreter changed the table that it was given");
    Compare(recorded, row);
  });
}

void CheckModel(CheckContext& context) {
  CheckRow row{"line tables: generated", "", 0, "code unit"};
  size_t asked = 0;
  for (const Python& python : context.pythons) {
    context.progress.Show("generated tables: CPython " + python.release);
    try {
      CompareGenerated(python, context.full ? 5000 : 150, row);
      ++asked;
    } catch (const Unavailable& reason) {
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
