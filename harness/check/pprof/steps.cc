// Reads, writes and merges with itself each profile that real Go wrote.
#include "harness/check/step.h"
#include "harness/runtime/install.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/pprof/ours.h"

namespace plumbline::harness {
namespace {

void CheckProfiles(CheckContext& context) {
  constexpr size_t kMaxSize = size_t{1} << 20;
  CheckRow row{"pprof", "the model, on Go's output", 0, "profile"};
  for (const std::string& path :
       ListFiles(DataRoot() + "/corpus/pprof/profiles", ".pb.gz")) {
    context.progress.Show("profiles: " + BaseName(path));
    const std::string file = ReadFile(path);
    ++row.count;
    pprof::Profile profile;
    if (const auto error = Read(file, profile, {kMaxSize})) {
      row.failures.push_back(Format("{}: {}", Printable(path), error->message));
    } else if (auto finding =
                   targets::pprof::CheckOurs({{file, file}, kMaxSize})) {
      row.failures.push_back(Format("{}: {}\n{}", Printable(path),
                                    finding->cause, finding->detail));
    }
  }
  context.rows.push_back(row);
}

const Registered<CheckStep> kProfilesStep({"profiles", 14, 0, CheckProfiles});

}  // namespace
}  // namespace plumbline::harness
