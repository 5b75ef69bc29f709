#include "harness/check/step.h"
#include "harness/runtime/install.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/inlining/stacks_case.h"

namespace plumbline::harness {
namespace {

void CheckRecordedProfiles(CheckContext& context) {
  CheckRow row{"inline locations: vectors", "Go's inline trees, recorded", 0,
               "stack"};
  for (const std::string& path :
       ListFiles(DataRoot() + "/corpus/inlining/vectors", ".json")) {
    context.progress.Show("vectors: " + BaseName(path));
    const JsonView json = LoadJson(path);
    const auto recorded = targets::inlining::StacksCase::FromRegression(json);
    row.count += recorded.input().stacks.size();
    if (const auto finding = recorded.Check("")) {
      row.failures.push_back(Format("{}: {}\nplumbline repro {}",
                                    finding->cause, finding->detail,
                                    ShellQuote(path)));
    }
  }
  context.rows.push_back(row);
}

const Registered<CheckStep> kVectorsStep({"inlining", 11, 0,
                                          CheckRecordedProfiles});

}  // namespace
}  // namespace plumbline::harness
