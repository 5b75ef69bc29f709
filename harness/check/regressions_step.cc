#include "harness/check/step.h"
#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/engine/regression.h"

namespace plumbline::harness {
namespace {

// A file that cannot be read must not hide another's failure.
void CheckFile(const std::string& path, CheckRow& row) try {
  if (const auto finding = targets::LoadRegression(path).input->Check("")) {
    row.failures.push_back(Format("{}: {}\nplumbline repro {}", finding->cause,
                                  finding->detail, ShellQuote(path)));
  }
  ++row.count;
} catch (const InputError& error) {
  row.not_run = error.what();
}

void CheckRegressions(CheckContext& context) {
  CheckRow row{"regressions", "recorded answers", 0, "file"};
  for (const targets::Subject* subject : targets::Subjects()) {
    context.progress.Show("regressions: " + subject->name);
    for (const std::string& path :
         targets::RegressionFiles(DataRoot(), subject->name)) {
      CheckFile(path, row);
    }
  }
  context.rows.push_back(row);
}

const Registered<CheckStep> kRegressionsStep({"regressions", 15, 0,
                                              CheckRegressions});

}  // namespace
}  // namespace plumbline::harness
