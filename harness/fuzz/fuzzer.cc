#include "harness/fuzz/fuzzer.h"

#include <algorithm>

#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

void AddOnce(Fuzzer fuzzer, std::vector<Fuzzer>& fuzzers) {
  for (const Fuzzer& other : fuzzers) {
    if (other.Name() != fuzzer.Name()) continue;
    if (other.program == fuzzer.program) return;
    throw InputError("two fuzzers are called " + Printable(fuzzer.Name()) +
                     "; rename one");
  }
  fuzzers.push_back(std::move(fuzzer));
}

}  // namespace

std::string EngineName(Engine engine) {
  return engine == Engine::kAfl ? "afl" : "libfuzzer";
}

Engine ParseEngine(const std::string& name) {
  if (name == "libfuzzer" || name == "libFuzzer") return Engine::kLibFuzzer;
  if (name == "afl" || name == "afl++") return Engine::kAfl;
  throw InputError(
      Format("--engine {}: expected libfuzzer or afl", Excerpt(name)));
}

std::string Fuzzer::Name() const {
  if (users) return BaseName(program);
  return target.target->name + (planted.empty() ? "" : "+" + planted);
}

std::vector<std::string> Fuzzer::Environment() const {
  return {Format("{}={}", targets::kPlantedVariable, planted)};
}

std::string Fuzzer::Build() const { return Fingerprint(ReadFile(program)); }

std::string Fuzzer::ReproCommand(const std::string& input) const {
  std::vector<std::string> words = {"plumbline", "repro", input};
  words.insert(words.end(), {users ? "--fuzzer" : "--target",
                             users ? program : target.target->name});
  if (!planted.empty()) words.insert(words.end(), {"--planted", planted});
  return ShellCommand(words);
}

std::string DefaultFuzzerFolder(Engine engine) {
  return FuzzerFolder() + (engine == Engine::kAfl ? "/afl" : "");
}

Fuzzer OurFuzzer(const targets::SubjectTarget& target, Engine engine,
                 const std::string& folder) {
  const std::string from =
      folder.empty() ? DefaultFuzzerFolder(engine) : RealPath(folder);
  return {target, from + "/" + target.target->name, engine};
}

Fuzzer UsersFuzzer(const std::string& path) {
  const std::string program = ReadFile(path);
  const bool afl = Contains(program, "##SIG_AFL_PERSISTENT##");
  const Engine engine = afl ? Engine::kAfl : Engine::kLibFuzzer;
  if (IsExecutable(path) && Contains(program, targets::kFindingMarker) &&
      (afl || Contains(program, "libFuzzer"))) {
    for (const targets::Subject* subject : targets::Subjects()) {
      if (subject->kit_mark.empty() || !Contains(program, subject->kit_mark))
        continue;
      return {targets::FindTarget(subject->kit_target), RealPath(path), engine,
              "", true};
    }
    for (const targets::SubjectTarget& target : targets::AllTargets()) {
      if (target.target->name == BaseName(path))
        return {target, RealPath(path), engine};
    }
  }
  throw InputError(Printable(path) +
                   " is not a fuzzer that was linked with the kit and "
                   "-fsanitize=fuzzer");
}

void RequireProgram(const Fuzzer& fuzzer) {
  if (IsExecutable(fuzzer.program)) return;
  throw InputError(
      Format("there is no fuzzer {}: {}", Printable(fuzzer.program),
             fuzzer.engine == Engine::kAfl
                 ? "in a checkout, `ci/fuzz --engine afl` builds it"
                 : "this Plumbline was built without clang and libFuzzer"));
}

std::vector<Fuzzer> ChooseFuzzers(const std::vector<std::string>& names,
                                  Engine engine, const std::string& folder) {
  std::vector<Fuzzer> fuzzers;
  for (const std::string& name :
       names.empty() ? std::vector<std::string>{""} : names) {
    bool ours = false;
    for (const targets::SubjectTarget& target : targets::AllTargets()) {
      if (!name.empty() && name != target.target->name &&
          name != target.subject->name)
        continue;
      AddOnce(OurFuzzer(target, engine, folder), fuzzers);
      ours = true;
    }
    if (ours) continue;
    if (name.find('/') == std::string::npos && !Exists(name))
      targets::FindTarget(name);
    AddOnce(UsersFuzzer(name), fuzzers);
  }
  std::for_each(fuzzers.begin(), fuzzers.end(), RequireProgram);
  return fuzzers;
}

std::vector<Fuzzer> ChoosePlantedBugs(const std::vector<std::string>& names,
                                      Engine engine,
                                      const std::string& folder) {
  std::vector<Fuzzer> fuzzers;
  for (const std::string& name :
       names.empty() ? std::vector<std::string>{""} : names) {
    std::vector<std::string> others;
    bool found = false;
    for (const targets::Subject* subject : targets::Subjects()) {
      for (const targets::PlantedBug& bug : subject->planted) {
        others.push_back(subject->name + "/" + bug.name);
        if (!name.empty() && name != bug.name && name != subject->name &&
            name != others.back())
          continue;
        Fuzzer fuzzer =
            OurFuzzer(targets::FindTarget(bug.target), engine, folder);
        fuzzer.planted = bug.name;
        AddOnce(fuzzer, fuzzers);
        found = true;
      }
    }
    if (!found) {
      throw InputError(Format("there is no planted bug '{}'; choose from: {}",
                              Excerpt(name), Join(others, ", ")));
    }
  }
  std::for_each(fuzzers.begin(), fuzzers.end(), RequireProgram);
  return fuzzers;
}

}  // namespace plumbline::harness
