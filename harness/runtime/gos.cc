#include "harness/runtime/gos.h"

#include <cstdlib>
#include <map>
#include <optional>

#include "harness/process/subprocess.h"
#include "harness/runtime/pythons.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

std::optional<Go> IdentifyGo(const std::string& path) {
  Completed run;
  try {
    // GOTOOLCHAIN keeps it from fetching the release that a go.mod asks for.
    run = Run({{path, "version"}, {"GOROOT", "GOTOOLCHAIN=local"}}, 10);
  } catch (const InputError&) {
    return std::nullopt;
  }
  // "go version go1.26.3 linux/amd64"
  const std::vector<std::string_view> words = Split(run.output, " ");
  if (!run.ok() || words.size() < 3 || !words[2].starts_with("go1.")) {
    return std::nullopt;
  }
  const std::string release(words[2].substr(2));
  return Go{path, release,
            static_cast<int>(std::strtol(release.c_str() + 2, nullptr, 10))};
}

}  // namespace

std::vector<Go> FindGos() {
  std::vector<std::string> folders = PathDirectories();
  folders.emplace_back("/usr/local/go/bin");
  const char* home = std::getenv("HOME");
  const std::string sdk = std::string(home != nullptr ? home : "") + "/sdk";
  for (const std::string& root : {sdk, RuntimeCache()}) {
    for (const std::string& prefix : ListDirectory(root)) {
      folders.push_back(prefix + "/bin");
    }
  }
  std::map<int, Go> by_minor;
  for (const std::string& folder : folders) {
    if (!IsExecutable(folder + "/go")) continue;
    if (const auto go = IdentifyGo(folder + "/go"))
      by_minor.emplace(go->minor, *go);
  }
  std::vector<Go> found;
  found.reserve(by_minor.size());
  for (const auto& [minor, go] : by_minor) found.push_back(go);
  return found;
}

}  // namespace plumbline::harness
