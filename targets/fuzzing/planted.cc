#include "targets/fuzzing/planted.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::targets {
namespace {

[[noreturn]] void RunToFirstFinding(const PlantedBug& bug, const Target& target,
                                    const std::vector<Bytes>& inputs) noexcept {
  for (const Bytes& input : inputs) {
    if (const Verdict finding = target.decode(input)->Check(bug.name)) {
      PrintFinding(*finding);
      break;
    }
  }
  std::_Exit(0);
}

}  // namespace

Verdict CheckSeedsCatch(const PlantedBug& bug, const Target& target,
                        const std::vector<std::string>& seeds) {
  std::vector<Bytes> inputs;
  for (const std::string& seed : seeds) {
    const std::string contents = ReadFile(seed);
    inputs.emplace_back(contents.begin(), contents.end());
  }
  // In a child, because a sanitizer ends the process that it catches.
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw InputError("cannot fork");
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    RunToFirstFinding(bug, target, inputs);
  }
  close(ends[1]);
  const std::string errors = ReadFile(Format("/dev/fd/{}", ends[0]));
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  const std::optional<Crash> crash = ReadCrash(errors);
  if (crash && (crash->kind == Crash::kCheck ||
                (crash->kind == Crash::kSanitizer && bug.needs_sanitizer)))
    return std::nullopt;
  if (status == 0) return Finding{"no seed catches it", bug.fault};
  return Finding{"it dies before a check catches it",
                 crash ? crash->report : LastLines(errors)};
}

}  // namespace plumbline::targets
