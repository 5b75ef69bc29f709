#include "harness/check/step.h"
#include "harness/runtime/install.h"
#include "support/format.h"
#include "targets/engine/regression.h"

namespace plumbline::harness {
namespace {

void CheckRegressions(CheckContext& context) {
  CheckRow row{"regressions", "recorded answers", 0, "file"};
  for (const targets::Subject* subject : targets::Subjects()) {
    context.progress.Show("regressions: " + subject->name);
    for (const std::string& path :
         targets::RegressionFiles(DataRoot(), subject->name)) {
      ++row.count;
      if (const auto finding = targets::LoadRegression(path).input->Check("")) {
        row.failures.push_back(Format("{}: {}\nplumbline repro {}",
                                      finding->cause, finding->detail,
                                      ShellQuote(path)));
      }
    }
  }
  context.rows.push_back(row);
}

const Registered<CheckStep> kStep({"regressions", 15, 0, CheckRegressions});

}  // namespace
}  // namespace plumbline::harness
