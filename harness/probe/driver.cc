#include "harness/probe/driver.h"

#include <algorithm>
#include <set>

#include "harness/runtime/install.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

// The deepest program's stack takes under 2 MB in every form that we know.
constexpr size_t kOutputLimit = size_t{16} << 20;

// A script that is told its program can run one such as py-spy-0.4.0.
bool IsFor(const Driver& driver, const std::string& profiler) {
  return Contains(driver.script, "$PROFILER")
             ? BaseName(profiler).starts_with(driver.name)
             : BaseName(profiler) == driver.name;
}

Driver Prepared(Driver driver, const std::string& profiler) {
  driver.program = profiler == "plumbline" ? ProgramPath() : profiler;
  const bool is_path = Contains(profiler, "/");
  const bool is_told = driver.Set("PROFILER", ShellQuote(driver.program));
  if ((is_path || is_told) && !FindProgram(driver.program))
    throw InputError(Format("{} is not {}", Printable(profiler),
                            is_path ? "an executable file" : "on PATH"));
  if (is_path && !is_told)
    driver.setup += Format("PATH={}:$PATH\n",
                           ShellQuote(RealPath(DirectoryName(profiler))));
  for (const std::string& line : driver.Header("needs")) {
    for (const std::string_view needed : Split(line, " ")) {
      if (!FindProgram(std::string(needed)) &&
          !(is_path &&
            IsExecutable(Format("{}/{}", DirectoryName(profiler), needed))))
        throw InputError(Format("{} is not on PATH", needed));
    }
  }
  return driver;
}

}  // namespace

bool Driver::Set(std::string_view variable, std::string_view word) {
  if (!Contains(script, variable)) return false;
  setup += Format("{}={}\n", variable, word);
  return true;
}

std::vector<std::string> Driver::Header(std::string_view key) const {
  const std::string start = Format("# {} ", key);
  std::vector<std::string> values;
  for (const std::string_view line : SplitLines(script)) {
    if (line.starts_with(start)) values.emplace_back(line.substr(start.size()));
  }
  return values;
}

std::string Driver::Commands(const std::string& first) const {
  std::string commands = setup + first;
  for (const std::string_view line : SplitLines(script)) {
    if (!line.starts_with("# ")) commands += Format("{}\n", line);
  }
  return commands;
}

std::vector<std::string> Driver::Languages() const {
  if (kind == kDumps) return {"python"};
  if (kind == kUnwinds) return {"c", "cpp", "rust"};
  const std::string all = BaseName(folder) + " " + Join(Header("also"), " ");
  const std::vector<std::string_view> words = Split(all, " ");
  return {words.begin(), words.end()};
}

std::vector<std::string> Driver::Checks() const {
  if (kind == kDumps) return {"stacks", "steps"};
  if (kind == kUnwinds) return {"unwind"};
  std::vector<std::string> checks = {"stacks"};
  if (!Header("clock").empty()) checks.emplace_back("time");
  if (IsAmong("bytes", Header("measures"))) checks.emplace_back("heap");
  return checks;
}

std::string Driver::NameAndVersion(double timeout) const {
  const std::vector<std::string> own = Header("version");
  const std::string command =
      own.empty() ? ShellQuote(program) + " --version" : own[0];
  const Completed run = RunShell(setup + command, timeout);
  const std::string how = mode.empty() ? "" : " --mode " + mode;
  for (const std::string_view word : Split(run.output, " ,\n")) {
    if (Contains(word, ".")) return name + " " + Excerpt(word, 30) + how;
  }
  return name + how;
}

std::vector<Driver> Drivers(Driver::Kind kind) {
  std::vector<Driver> drivers;
  for (const std::string& folder :
       ListDirectory(DataRoot() + "/probe/drivers")) {
    if (kind != (folder.ends_with("/dump")     ? Driver::kDumps
                 : folder.ends_with("/unwind") ? Driver::kUnwinds
                                               : Driver::kSamples))
      continue;
    for (const std::string& path : ListFiles(folder, ".sh")) {
      const std::string file = BaseName(path);
      const std::vector<std::string_view> parts = Split(file, ".");
      drivers.push_back({kind, folder, std::string(parts[0]),
                         std::string(parts.size() > 2 ? parts[1] : ""),
                         ReadFile(path)});
    }
  }
  return drivers;
}

bool HasDriver(Driver::Kind kind, const std::string& profiler) {
  const std::vector<Driver> all = Drivers(kind);
  return std::ranges::any_of(
      all, [&](const Driver& each) { return IsFor(each, profiler); });
}

Driver FindDriver(Driver::Kind kind, const std::string& profiler,
                  const std::string& mode) {
  std::set<std::string> names;
  std::vector<std::string> modes;
  for (const Driver& driver : Drivers(kind)) {
    names.insert(driver.name);
    if (!IsFor(driver, profiler)) continue;
    if (driver.mode == mode) return Prepared(driver, profiler);
    modes.push_back(driver.mode.empty() ? "no --mode" : driver.mode);
  }
  if (!modes.empty()) FailUnknown("mode", mode, modes);
  if (HasDriver(Driver::kUnwinds, profiler))
    throw InputError(Printable(profiler) +
                     " has a driver for --check unwind, but not for this");
  throw InputError(
      Format("there is no driver for {}; those that {} are for {}. For any "
             "other profiler, see --help",
             Printable(profiler), std::array{"dump", "sample", "unwind"}[kind],
             Join(names, ", ")));
}

Completed RunShell(const std::string& commands, double timeout,
                   const std::string& folder, std::string_view input) {
  // Debug files would otherwise be sought on the network.
  return Run(
      {{"sh", "-c", commands}, {"DEBUGINFOD_URLS"}, folder, "", kOutputLimit},
      timeout, input);
}

}  // namespace plumbline::harness
