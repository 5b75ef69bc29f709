// Writes a program from a language's parts.txt.
#include <cmath>

#include "harness/probe/sampled/shares.h"
#include "harness/runtime/install.h"
#include "oracles/choices.h"

namespace plumbline::harness::sampled {
namespace {

// A round calls each part so many times, in two slices of random lengths.
constexpr size_t kCalls = 200;

std::string Filled(std::string_view text, const Program& program, size_t part,
                   size_t calls = 0) {
  const std::string& kind = program.functions[part].construct;
  const bool is_short = kind == "short_threads";
  const size_t threads = is_short ? calls / 2 : kind == "thread" ? 1 : 0;
  std::string filled = ReplaceAll(text, "{f}", program.functions[part].name);
  filled = ReplaceAll(filled, "{i}", std::to_string(part));
  return ReplaceAll(filled, "{slice}",
                    Format("{}, {}", is_short ? 1 : calls, threads));
}

}  // namespace

Program GenerateParts(const std::string& language, const std::string& check,
                      uint64_t seed, const std::vector<std::string>& only,
                      const std::vector<std::string_view>& omitted,
                      double seconds) {
  oracle::Random random(seed ^ *ParseHex(Fingerprint(check + Join(only, ","))));
  // A program for stacks lends its commands and its names.
  Program program = Generate(language, random.Next());
  const std::vector<Function> named = std::exchange(program.functions, {});
  program.seed = seed;
  program.check = check;
  const std::string file =
      ReadFile(DataRoot() + "/probe/languages/" + language + "/parts.txt");
  const size_t start = file.find("\n== ") + 1;
  const size_t end = file.find("== end\n");
  program.text = file.substr(0, start);
  std::vector<std::string> known;
  std::vector<std::pair<size_t, size_t>> slices;
  for (size_t at = start, next = 0; at < end; at = next) {
    next = file.find("\n== ", at) + 1;
    std::string_view body = std::string_view(file).substr(at, next - at);
    const std::vector<std::string_view> words = Split(TakeLine(body), " ");
    for (size_t i = 2; i < words.size() && words[1] == check; ++i) {
      const std::string& kind = known.emplace_back(words[i]);
      if (only.empty() ? IsAmong(kind, omitted) : !IsAmong(kind, only))
        continue;
      const size_t part = program.functions.size();
      const int line = static_cast<int>(SplitLines(program.text).size()) + 1;
      program.functions.push_back(
          {named.at(part).name, {line}, {line}, false, kind});
      program.text += Filled(body, program, part);
      const size_t calls = kCalls / 4 + random.Below(kCalls / 2);
      for (const size_t each : {calls, kCalls - calls})
        slices.emplace(
            slices.begin() + static_cast<int>(random.Below(slices.size() + 1)),
            part, each);
    }
  }
  if (known.empty())
    throw InputError(
        Format("--check {} has no program in {}", check, language));
  for (const std::string& kind : only) {
    if (!IsAmong(kind, known)) FailUnknown("part to judge", kind, known);
    if (IsAmong(kind, omitted))
      throw InputError(
          Format("--only {}: the profiler leaves it out on purpose", kind));
  }
  if (program.functions.size() < 2)
    throw InputError("--only: it takes two parts to have shares");
  for (const std::string_view line :
       SplitLines(std::string_view(file).substr(file.find('\n', end) + 1))) {
    if (line.starts_with('*')) {
      for (const auto& [part, calls] : slices)
        program.text += Filled(line.substr(1), program, part, calls) + "\n";
    } else if (line.starts_with('+')) {
      for (size_t part = 0; part < program.functions.size(); ++part)
        program.text += Filled(line.substr(1), program, part) + "\n";
    } else {
      program.text += Format("{}\n", line);
    }
  }
  // A heap is full after one round.
  program.text =
      ReplaceAll(program.text, "{seconds}",
                 Format("{}", check == "heap" ? 0 : std::ceil(seconds)));
  return program;
}

}  // namespace plumbline::harness::sampled
