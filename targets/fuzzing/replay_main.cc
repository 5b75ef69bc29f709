// Runs stored inputs through the checks, with no fuzzing engine.
#include <cstdio>
#include <cstdlib>

#include "oracles/choices.h"
#include "support/arguments.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/tally.h"
#include "targets/engine/regression.h"
#include "targets/engine/subject.h"

namespace plumbline::targets {
namespace {

constexpr const char* kUsage =
    "usage: replay TARGET FILE_OR_FOLDER...  check fuzz inputs\n"
    "       replay --mutate N TARGET FOLDER  check N seeded mutants of those\n"
    "       replay --regression FILE...      check regression files\n"
    "       replay --list                    print: subject, target, size "
    "limit";

void Count(const std::string& name, const Verdict& finding, Tally& tally) {
  const bool fails = finding && !IsPassedOver(finding->cause);
  ++(fails ? tally.failed : tally.passed);
  if (!fails) return;
  PrintNote(Printable(name) + ":");
  PrintFinding(*finding);
}

int Finish(const Tally& tally) {
  Print(tally.Footer(tally.Counts()));
  return tally.ExitStatus();
}

int ReplayInputs(const SubjectTarget& entry,
                 std::span<const std::string> paths) {
  const std::string planted = PlantedBugInEnvironment(*entry.subject);
  // It stands in for the fuzzer, in a build that has none.
  if (std::getenv(kReplayVariable) != nullptr) ReadCausesToPassOver();
  Tally tally;
  for (const std::string& path : paths) {
    const auto files =
        IsDirectory(path) ? ListDirectory(path) : std::vector{path};
    if (files.empty()) {
      PrintNote(Printable(path) + " holds no input");
      ++tally.not_run;
    }
    for (const std::string& file : files) {
      if (IsDirectory(file)) {
        PrintNote(Printable(file) + ": skipped, as it is a folder");
        ++tally.skipped;
        continue;
      }
      const std::string contents = ReadFile(file);
      const Bytes exact(contents.begin(), contents.end());
      Count(file, entry.target->decode(exact)->Check(planted), tally);
    }
  }
  return Finish(tally);
}

// Fuzzes with no feedback, where no engine runs, as under an emulator.
int ReplayMutants(const std::string& count, const Target& target,
                  const std::string& folder) {
  const auto seeds =
      Map(ListFiles(folder), [](const auto& path) { return ReadFile(path); });
  if (seeds.empty()) throw InputError(Printable(folder) + " holds no input");
  oracle::Random random(231);
  Tally tally;
  for (int64_t left = ParseInteger("--mutate", count, 1, INT64_MAX); left > 0;
       --left) {
    std::string mutant = seeds[random.Below(seeds.size())];
    for (size_t edits = 1 + random.Below(4); edits > 0; --edits) {
      const std::string& other = seeds[random.Below(seeds.size())];
      const std::string piece =
          random.Below(2) == 0
              ? std::string(1, static_cast<char>(random.Next()))
              : other.substr(random.Below(other.size() + 1), random.Below(200));
      mutant.replace(random.Below(mutant.size() + 1), random.Below(2), piece);
    }
    const Bytes exact(
        mutant.data(),
        mutant.data() + std::min(mutant.size(), target.max_input_size));
    Count(ToHex(exact), target.decode(exact)->Check(""), tally);
  }
  return Finish(tally);
}

int ReplayRegressions(std::span<const std::string> paths) {
  Tally tally;
  for (const std::string& path : paths) {
    const Regression regression = LoadRegression(path);
    Count(path,
          regression.input->Check(PlantedBugInEnvironment(*regression.subject)),
          tally);
  }
  return Finish(tally);
}

int Replay(std::span<const std::string> words) {
  if (words.size() == 1 && words[0] == "--list") {
    for (const SubjectTarget& entry : AllTargets()) {
      Print(Format("{} {} {}\n", entry.subject->name, entry.target->name,
                   entry.target->max_input_size));
    }
    return kAllWell;
  }
  if (words.size() == 4 && words[0] == "--mutate")
    return ReplayMutants(words[1], *FindTarget(words[2]).target, words[3]);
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
    return plumbline::kCouldNotRun;
  }
}
