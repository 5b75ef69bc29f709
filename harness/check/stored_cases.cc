// Replays the shipped regressions, and vectors that have their form.
#include "harness/check/step.h"
#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/regression.h"

namespace plumbline::harness {
namespace {

void CheckFile(const JsonView& file, const std::string& path, CheckRow& row) {
  if (const auto finding = targets::ReadRegression(file).input->Check("")) {
    row.failures.push_back(Format("{}: {}\nplumbline repro {}", finding->cause,
                                  finding->detail, ShellQuote(path)));
  }
}

void CheckRegressions(CheckContext& context) {
  CheckRow row{"regressions", "recorded answers", 0, "file"};
  for (const targets::Subject* subject : targets::Subjects()) {
    context.progress.Show("regressions: " + subject->name);
    for (const std::string& path :
         targets::RegressionFiles(DataRoot(), subject->name)) {
      // A file that cannot be read must not hide another's failure.
      try {
        CheckFile(LoadJson(path), path, row);
        ++row.count;
      } catch (const InputError& error) {
        row.not_run = error.what();
      }
    }
  }
  context.rows.push_back(row);
}

const Registered<CheckStep> kRegressionsStep({"regressions", 15, 0,
                                              CheckRegressions});

}  // namespace

void CheckStoredCases(CheckContext& context, const std::string& subject,
                      std::string_view counted, CheckRow row) {
  for (const std::string& path : ListFiles(
           Format("{}/corpus/{}/vectors", DataRoot(), subject), ".json")) {
    context.progress.Show("vectors: " + BaseName(path));
    const JsonView file = LoadJson(path);
    row.count += file["input"][counted].Items().size();
    CheckFile(file, path, row);
  }
  context.rows.push_back(row);
}

}  // namespace plumbline::harness
