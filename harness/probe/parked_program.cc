#include "harness/probe/parked_program.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/python_version.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

constexpr double kPatienceSeconds = 60;

Command Prepare(const Python& python, const std::vector<Scenario>& scenarios,
                const ScratchFolder& folder) {
  folder.Write("park.py", ReadFile(DataRoot() + "/oracles/frames/park.py"));
  Command command = IsolatedPython(python, folder.path(), "park.py");
  for (const Scenario& scenario : scenarios) {
    folder.Write(scenario.name + ".py", scenario.source);
    command.argv.push_back(scenario.name + ".py");
  }
  return command;
}

}  // namespace

Command IsolatedPython(const Python& python, const std::string& folder,
                       const std::string& file) {
  Command command = {
      {python.path, "-S", "-B", "-c",
       Format("exec(compile(open('{0}').read(), '{0}', 'exec'))", file)},
      {},
      folder};
  // Its memory may be saved and passed on, with all of its variables.
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string name(*each, std::strcspn(*each, "="));
    if (name != "LD_LIBRARY_PATH") command.environment.push_back(name);
  }
  // One malloc arena keeps core files small.
  Append(command.environment,
         std::array{"MALLOC_ARENA_MAX=1", "PYTHONHASHSEED=0"});
  return command;
}

std::string ReportOf(Subprocess& child, const Python& python) {
  if (auto line = child.ReadLine(Now() + kPatienceSeconds)) return *line;
  child.Wait(Now() + 1);
  throw InputError(Format("our program did not run under {}:\n{}",
                          Printable(python.path),
                          PrintableLines(child.TakeErrors())));
}

std::vector<Scenario> ScenariosFor(int python) {
  std::vector<Scenario> scenarios;
  for (const std::string& path :
       ListFiles(DataRoot() + "/oracles/frames/scenarios", ".py")) {
    const std::string file = BaseName(path);
    Scenario scenario = {file.substr(0, file.rfind('.')), ReadFile(path)};
    const std::string header =
        scenario.source.substr(0, scenario.source.find(':'));
    scenario.extreme = header.ends_with(", extreme");
    const auto words = Split(header, " ,");
    const std::optional<int> first =
        words.size() > 2 ? ParsePythonVersion(words[2]) : std::nullopt;
    if (!first) {
      throw InputError(Printable(path) + ": it must start with `# From X.Y:`");
    }
    if (python >= *first) scenarios.push_back(std::move(scenario));
  }
  return scenarios;
}

ParkedProgram::ParkedProgram(const Python& python,
                             const std::vector<Scenario>& scenarios)
    : process_(Prepare(python, scenarios, folder_)) {
  report_ = targets::frames::StacksFromJson(
      ParseJson(ReportOf(process_, python), "park.py's report"));
}

std::optional<std::string> ParkedProgram::AbortWithCore() {
  const std::string pattern = ReadFile("/proc/sys/kernel/core_pattern");
  if (!pattern.starts_with("core") || Contains(pattern, "/")) return {};
  rlimit limit = {};
  getrlimit(RLIMIT_CORE, &limit);
  limit.rlim_cur = limit.rlim_max;
  prlimit(process_.pid(), RLIMIT_CORE, &limit, nullptr);
  process_.Signal(SIGABRT);
  process_.Wait(Now() + kPatienceSeconds);
  for (const std::string& path : ListFiles(folder())) {
    if (BaseName(path).starts_with("core") && !path.ends_with(".py"))
      return path;
  }
  return std::nullopt;
}

}  // namespace plumbline::harness
