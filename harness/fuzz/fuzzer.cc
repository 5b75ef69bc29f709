#include "harness/fuzz/fuzzer.h"

#include "harness/report/environment.h"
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

std::vector<targets::Question> QuestionsIn(const Fuzzer& fuzzer,
                                           const std::string& input) {
  if (!fuzzer.users) return {};
  return fuzzer.suite()->questions(
      *fuzzer.target.target->decode(AsBytes(input)));
}

void RequireProgram(const Fuzzer& fuzzer) {
  if (IsExecutable(fuzzer.program)) return;
  throw InputError(
      Format("there is no fuzzer {}: {}", Printable(fuzzer.program),
             fuzzer.engine == Engine::kAfl
                 ? "in a checkout, `ci/fuzz --engine afl` builds it"
                 : "this Plumbline was built without clang and libFuzzer"));
}

std::vector<Fuzzer> OurFuzzers(Sought sought, Engine engine,
                               const std::string& folder) {
  std::vector<Fuzzer> ours;
  for (const targets::Subject* subject : targets::Subjects()) {
    if (sought == Sought::kPlantedBugs) {
      for (const targets::PlantedBug& bug : subject->planted) {
        ours.push_back(OurFuzzer(targets::FindTarget(bug.target), engine,
                                 folder, bug.name));
      }
    } else {
      for (const targets::Target& target : subject->targets)
        ours.push_back(OurFuzzer({subject, &target}, engine, folder));
    }
  }
  return ours;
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

std::string Fuzzer::FullName() const {
  return planted.empty() ? Name() : target.subject->name + "/" + planted;
}

std::string PlantedSetting(const std::string& planted) {
  return Format("{}={}", targets::kPlantedVariable, planted);
}

std::string Fuzzer::Build() const { return Fingerprint(ReadFile(program)); }

std::string Fuzzer::ReproCommand(const std::string& input,
                                 const std::string& id) const {
  std::vector<std::string> words = {"plumbline", "repro", input};
  words.insert(words.end(), {users ? "--fuzzer" : "--target",
                             users ? program : target.target->name});
  if (!planted.empty()) words.insert(words.end(), {"--planted", planted});
  std::string command = WithConventions(conventions, ShellCommand(words));
  // Otherwise the kit would name only the symptom.
  if (Contains(known_faults + ",", Format(" {},", id))) {
    command.insert(0, Format("{}={} ", targets::kKnownFaultsVariable,
                             ShellQuote(known_faults)));
  }
  return command;
}

std::vector<std::string> Fuzzer::Environment(
    const PassedOver& passed_over) const {
  return {PlantedSetting(planted),
          Format("{}={}", kConventionsVariable, conventions),
          Format("{}={}", targets::kKnownFaultsVariable, known_faults),
          Format("{}={}", targets::kPassOverVariable, Join(passed_over, "\n"))};
}

std::string Fuzzer::VariantOf(const std::string& input) const {
  const auto questions = QuestionsIn(*this, input);
  return questions.empty() ? target.subject->name : questions[0].variant;
}

std::string Fuzzer::RestEntry(const std::string& input) const {
  const auto questions = QuestionsIn(*this, input);
  return VariantOf(input) +
         (!questions.empty() && questions[0].topic.damaged ? " damaged" : "");
}

std::string Fuzzer::IdOf(const targets::Crash& crash) const {
  if (!crash.id.empty()) return crash.id;
  if (!users) return targets::AsId(crash.cause);
  for (const targets::PlantedBug* bug : PlantableIn(*target.subject)) {
    if (bug->fault == crash.cause) return bug->name;
  }
  return suite()->IdOf(crash.cause);
}

std::string Fuzzer::PassOverEntry(const std::string& input,
                                  const std::string& cause) const {
  return users ? VariantOf(input) + " " + cause : cause;
}

Fuzzer OurFuzzer(const targets::SubjectTarget& target, Engine engine,
                 const std::string& folder, const std::string& planted) {
  const std::string installed =
      FuzzerFolder() + (engine == Engine::kAfl ? "/afl" : "");
  const std::string from = folder.empty() ? installed : RealPath(folder);
  return {target, from + "/" + target.target->name, engine, planted};
}

Fuzzer UsersFuzzer(const std::string& path) {
  const std::string program = ReadFile(path);
  const bool afl = Contains(program, "##SIG_AFL_PERSISTENT##");
  const Engine engine = afl ? Engine::kAfl : Engine::kLibFuzzer;
  if (IsExecutable(path) && Contains(program, targets::kFindingMarker) &&
      (afl || Contains(program, "libFuzzer"))) {
    for (const targets::Subject* subject : targets::Subjects()) {
      if (!Contains(program, std::string(targets::kKitMark) + subject->name))
        continue;
      return {targets::FindTarget(subject->kit_target),
              RealPath(path),
              engine,
              "",
              true,
              Inherited(kConventionsVariable),
              Inherited(targets::kKnownFaultsVariable)};
    }
    for (const targets::SubjectTarget& target : targets::AllTargets()) {
      if (target.target->name == BaseName(path))
        return {target, RealPath(path), engine};
    }
    throw InputError(Printable(path) +
                     " was built with the kit of another release; rebuild it");
  }
  throw InputError(Printable(path) +
                   " is not a fuzzer that was linked with the kit and "
                   "-fsanitize=fuzzer");
}

std::vector<Fuzzer> ChooseFuzzers(std::vector<std::string> names, Sought sought,
                                  Engine engine, const std::string& folder) {
  if (names.empty()) names = {""};
  std::vector<Fuzzer> chosen;
  for (const std::string& name : names) {
    std::vector<std::string> known;
    bool found = false;
    for (const Fuzzer& ours : OurFuzzers(sought, engine, folder)) {
      known.push_back(ours.FullName());
      if (name.empty() || name == ours.FullName() || name == ours.planted ||
          name == ours.target.subject->name) {
        AddOnce(ours, chosen);
        found = true;
      }
    }
    if (found) continue;
    if (sought == Sought::kPlantedBugs) FailUnknown("planted bug", name, known);
    if (!Contains(name, "/") && !Exists(name))
      FailUnknown("fuzz target", name, known);
    AddOnce(UsersFuzzer(name), chosen);
  }
  for (const Fuzzer& fuzzer : chosen) RequireProgram(fuzzer);
  return chosen;
}

}  // namespace plumbline::harness
