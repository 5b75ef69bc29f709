#include "harness/fuzz/crash_files.h"

#include <filesystem>
#include <set>

#include "harness/fuzz/ledger.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

// A resumed AFL++ renames its folders to crashes.DATE and hangs.DATE.
bool HoldsFindings(const std::string& name) {
  return name.starts_with("crashes") || name.starts_with("hangs") ||
         name == "findings";
}

void AddFile(const std::string& path, CrashFiles& files) {
  if (BaseName(path) == "README.txt") {
    files.skipped.push_back(path + ", which is no input");
  } else {
    files.inputs.push_back(path);
  }
}

// `above` has the real paths of the folders that we are in.
void AddFolder(const std::string& folder, std::set<std::string> above,
               CrashFiles& files) {
  if (!above.insert(RealPath(folder)).second) return;
  const bool is_campaign = Exists(folder + "/campaign.json");
  const bool is_output = is_campaign || Exists(folder + "/fuzzer_setup");
  if (is_output) files.skipped.push_back("all but the findings of " + folder);
  if (is_campaign) {
    for (const auto& finding :
         Ledger::Load(folder + "/campaign.json").findings) {
      if (finding.missing)
        files.missing.push_back(folder + "/" + finding.input);
    }
  }
  // Hidden files too, so that none is left out in silence.
  const std::set<std::filesystem::path> paths(
      std::filesystem::directory_iterator{folder}, {});
  for (const std::string path : paths) {
    if (is_output && !HoldsFindings(BaseName(path))) continue;
    if (BaseName(path).starts_with('.')) {
      files.skipped.push_back(path + ", which is hidden");
    } else if (IsDirectory(path)) {
      AddFolder(path, above, files);
    } else if (Exists(path) && !RegularFileSize(path)) {
      files.skipped.push_back(path + ", which is no regular file");
    } else {
      AddFile(path, files);
    }
  }
}

}  // namespace

CrashFiles ListCrashFiles(const std::vector<std::string>& paths) {
  CrashFiles files;
  for (const std::string& path : paths) {
    const size_t before = files.inputs.size() + files.missing.size();
    if (path == "-" || !IsDirectory(path)) {
      AddFile(path, files);
      continue;
    }
    AddFolder(path, {}, files);
    if (files.inputs.size() + files.missing.size() == before)
      throw InputError(Printable(path) + " holds no input to replay");
  }
  return files;
}

}  // namespace plumbline::harness
