// Runs stored inputs through the checks, with no fuzzing engine.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/regression.h"
#include "targets/engine/sanitized.h"
#include "targets/engine/subject.h"

namespace plumbline::targets {
namespace {

constexpr const char* kUsage =
    "usage: replay TARGET FILE_OR_FOLDER...  check fuzz inputs\n"
    "       replay --regression FILE...      check regression files\n"
    "       replay --planted SUBJECT ROOT    show that ROOT's seeds catch each "
    "planted bug\n"
    "       replay --list                    print: subject, target, size "
    "limit";

struct Tally {
  size_t passed = 0;
  size_t failed = 0;
  size_t skipped = 0;

  void Add(const std::string& path, const Verdict& finding) {
    ++(finding ? failed : passed);
    if (!finding) return;
    PrintNote(Printable(path) + ":");
    PrintFinding(*finding);
  }

  [[nodiscard]] int Finish() const {
    Print(
        Format("{} passed, {} failed, {} skipped\n", passed, failed, skipped));
    if (passed + failed == 0) throw InputError("nothing was checked");
    return failed == 0 ? 0 : 1;
  }
};

Verdict CheckFile(const Target& target, const std::string& path,
                  std::string_view planted) {
  const std::string contents = ReadFile(path);
  const Bytes exact(contents.begin(), contents.end());
  return target.decode(exact)->Check(planted);
}

int ReplayInputs(const SubjectTarget& entry,
                 std::span<const std::string> paths) {
  const std::string planted = PlantedBugInEnvironment(*entry.subject);
  Tally tally;
  for (const std::string& path : paths) {
    for (const std::string& file :
         IsDirectory(path) ? ListFiles(path) : std::vector{path}) {
      tally.Add(file, CheckFile(*entry.target, file, planted));
    }
  }
  return tally.Finish();
}

int ReplayRegressions(std::span<const std::string> paths) {
  Tally tally;
  for (const std::string& path : paths) {
    const Regression regression = LoadRegression(path);
    tally.Add(path, regression.input->Check(
                        PlantedBugInEnvironment(*regression.subject)));
  }
  return tally.Finish();
}

// In a child, because a sanitizer ends the process that it catches.
bool SeedsCatch(const PlantedBug& bug, const std::string& root) {
  const SubjectTarget entry = FindTarget(bug.target);
  const std::vector<std::string> seeds = ListFiles(entry.SeedFolder(root));
  const pid_t child = fork();
  if (child < 0) throw InputError("cannot fork");
  if (child == 0) {
    close(STDERR_FILENO);
    for (const std::string& seed : seeds) {
      if (CheckFile(*entry.target, seed, bug.name)) std::_Exit(1);
    }
    std::_Exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) || WEXITSTATUS(status) == 1;
}

int ReplayPlanted(const Subject& subject, const std::string& root) {
  Tally tally;
  for (const PlantedBug& bug : subject.planted) {
    if (bug.needs_sanitizer && !kSanitized) {
      Print(bug.name + ": skipped, as this build has no sanitizer\n");
      ++tally.skipped;
    } else if (SeedsCatch(bug, root)) {
      ++tally.passed;
    } else {
      tally.Add(bug.name, Finding{"no seed catches it", bug.fault});
    }
  }
  return tally.Finish();
}

int Replay(std::span<const std::string> words) {
  if (words.size() == 1 && words[0] == "--list") {
    for (const SubjectTarget& entry : AllTargets()) {
      Print(Format("{} {} {}\n", entry.subject->name, entry.target->name,
                   entry.target->max_input_size));
    }
    return 0;
  }
  if (words.size() == 3 && words[0] == "--planted") {
    return ReplayPlanted(FindSubject(words[1]), words[2]);
  }
  if (words.size() < 2) throw InputError(kUsage);
  if (words[0] == "--regression") return ReplayRegressions(words.subspan(1));
  return ReplayInputs(FindTarget(words[0]), words.subspan(1));
}

}  // namespace
}  // namespace plumbline::targets

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    return plumbline::targets::Replay(words);
  } catch (const plumbline::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
