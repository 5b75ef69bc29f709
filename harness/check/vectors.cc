#include "harness/check/vectors.h"

#include "harness/runtime/install.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/regression.h"

namespace plumbline::harness {

void CheckStoredCases(CheckContext& context, const std::string& subject,
                      std::string_view counted, CheckRow row) {
  for (const std::string& path : ListFiles(
           Format("{}/corpus/{}/vectors", DataRoot(), subject), ".json")) {
    context.progress.Show("vectors: " + BaseName(path));
    const JsonView json = LoadJson(path);
    row.count += json["input"][counted].Items().size();
    if (const auto finding = targets::ReadRegression(json).input->Check("")) {
      row.failures.push_back(Format("{}: {}\nplumbline repro {}",
                                    finding->cause, finding->detail,
                                    ShellQuote(path)));
    }
  }
  context.rows.push_back(row);
}

}  // namespace plumbline::harness
