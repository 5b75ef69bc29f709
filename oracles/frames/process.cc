#include "oracles/frames/process.h"

#include <algorithm>

#include "oracles/linetable/generator.h"

namespace plumbline::oracle::frames {
namespace {

// The edges of each of CPython's widths and of UTF-8's, and some in between.
// No high surrogate: before a low one, JSON would join the two.
constexpr std::array<char32_t, 16> kCharacters = {
    'f',   'g',   '<',    0,      0x7f,   0x80,   0xe9,    0xff,
    0x100, 0x7ff, 0x0800, 0xdfff, 0xdce9, 0xffff, 0x10000, 0x10ffff};

int Pick(Choices& choices, int count) {
  return static_cast<int>(choices.Below(static_cast<size_t>(count)));
}

bool Rarely(Choices& choices) { return choices.Below(4) == 3; }

Text GenerateText(Choices& choices) {
  Text text;
  for (size_t n = (choices.Below(4) + 1) % 4; n > 0; --n) {
    text.characters += kCharacters[choices.Below(kCharacters.size())];
  }
  text.subclass = Rarely(choices);
  return text;
}

Code GenerateCode(Choices& choices) {
  Code code;
  code.name = GenerateText(choices);
  code.file = GenerateText(choices);
  code.first_line = 1 + Pick(choices, 200);
  code.units = 4 - Pick(choices, 4);
  code.first_traceable = Pick(choices, code.units);
  code.table_is_subclass = Rarely(choices);
  for (int n = code.units - Rarely(choices); n > 0; --n) {
    const int step = Pick(choices, 8);
    code.lines.push_back(step == 7 ? std::nullopt
                                   : std::optional(code.first_line + step));
  }
  return code;
}

Call GenerateCall(Choices& choices, const Process& process, size_t depth) {
  const int python = process.python();
  Call call;
  call.code = (choices.Byte() + depth) % process.codes.size();
  const int units = process.codes[call.code].units;
  call.unit = units - 1 - Pick(choices, python <= 312 ? units + 1 : units);
  call.generator = Rarely(choices);
  call.from_c =
      Rarely(choices) || python == 310 || (python == 311 && call.generator);
  call.tagged = !Rarely(choices) && python >= 314;
  call.below_hidden = Rarely(choices) && python == 314;
  if (python >= 314 && process.free_threaded()) {
    call.bytecode_copy = 2 - Pick(choices, 3);
  }
  return call;
}

bool IsPossible(Damage damage, const Process& process, bool is_root) {
  switch (damage) {
    case Damage::kGeneratorYielded:
      return !is_root;
    case Damage::kInstructionOdd:
      return process.python() >= 311;
    case Damage::kCopyIndexTooLarge:
    case Damage::kCopiesUnmapped:
      return process.python() >= 314 && process.free_threaded();
    default:
      return true;
  }
}

void DamageOneCall(Choices& choices, const Process& process, Damage damage,
                   Thread& thread) {
  const size_t index = choices.Below(thread.calls.size());
  if (!IsPossible(damage, process, index + 1 == thread.calls.size())) return;
  Call& call = thread.calls[index];
  call.damage = damage;
  call.loops_to = choices.Below(index + 1);
  // A frame that is not shown has no names to be wrong.
  call.unit = process.codes[call.code].units - 1;
  if (damage == Damage::kGeneratorYielded) {
    call.generator = true;
    call.from_c = call.from_c || process.python() == 311;
  }
}

Thread GenerateThread(Choices& choices, const Process& process, Damage damage) {
  Thread thread;
  thread.calls.reserve(8);
  for (size_t n = (choices.Below(8) + 3) % 8; n > 0; --n) {
    thread.calls.push_back(GenerateCall(choices, process, n));
  }
  if (!thread.calls.empty()) {
    thread.calls.back().from_c = true;
    if (damage != Damage::kNone && !Rarely(choices)) {
      DamageOneCall(choices, process, damage, thread);
    }
  }
  if (damage != Damage::kNone && Rarely(choices)) {
    thread.next = static_cast<Next>(choices.Below(4));
  }
  return thread;
}

}  // namespace

bool IsHalfLinked(const Process& process, const Thread& thread) {
  return (process.python() == 311 || process.python() == 312) &&
         !thread.calls.empty() && !thread.calls[0].generator &&
         thread.calls[0].unit == -1;
}

std::span<const std::string> BuildNames() {
  static const auto builds = [] {
    std::array<std::string, kBuildCount> names;
    for (size_t i = 0; i < names.size(); ++i) {
      names[i] = "3." + std::to_string(kPython[i] % 100) +
                 (kFreeThreaded[i] != 0 ? "t" : "");
    }
    return names;
  }();
  return builds;
}

size_t ChooseBuild(Choices& choices, std::span<const std::string> builds) {
  const std::span<const uint8_t> bytes = Choices(choices).Take();
  const std::string_view input(reinterpret_cast<const char*>(bytes.data()),
                               bytes.size());
  for (size_t i = 0; i < builds.size() && input.starts_with("build="); ++i) {
    const std::string prefix = "build=" + builds[i] + ";";
    if (!input.starts_with(prefix)) continue;
    choices.Take(prefix.size());
    return i;
  }
  // Stored inputs depend on this list: never add to it.
  const char* name = choices.OneOf(
      {"3.10", "3.11", "3.12", "3.13", "3.13t", "3.14", "3.14t", "3.15"});
  return std::find(builds.begin(), builds.end(), name) - builds.begin();
}

Damage GenerateDamage(Choices& choices) {
  // A generator that has just yielded is by far the commonest in real samples.
  const auto last = static_cast<size_t>(Damage::kTableHuge);
  const size_t choice = choices.Below(last + 8);
  return choice < last ? static_cast<Damage>(choice + 1)
                       : Damage::kGeneratorYielded;
}

Process GenerateProcess(Choices& choices, size_t build, Damage damage) {
  Process process;
  process.build = build;
  process.interpreters.resize(1 + Rarely(choices));
  for (size_t n = 1 + (choices.Below(3) + 1) % 3; n > 0; --n) {
    process.codes.push_back(GenerateCode(choices));
  }
  for (Interpreter& interpreter : process.interpreters) {
    for (size_t n = (choices.Below(4) + 1) % 4; n > 0; --n) {
      interpreter.threads.push_back(GenerateThread(choices, process, damage));
    }
    if (damage != Damage::kNone && Rarely(choices)) {
      interpreter.next = static_cast<Next>(choices.Below(3));
    }
  }
  return process;
}

Process DeepProcess(size_t build, size_t depth) {
  Process process;
  process.build = build;
  process.codes = {{.name = {U"descend"}, .file = {U"deep.py"}, .lines = {2}}};
  Thread thread;
  thread.calls.assign(depth, {.from_c = process.python() == 310});
  thread.calls.back().from_c = true;
  process.interpreters = {{.threads = {thread}}};
  return process;
}

std::vector<Process> LineFormProcesses(size_t build) {
  using linetable::Place;
  const std::pair<const char32_t*, linetable::Run> forms[] = {
      {U"short_form", {6, Place{900, 900, 75, 90}}},
      {U"one_line_form", {6, Place{901, 901, 4, 40}}},
      {U"one_line_form_of_two_lines", {6, Place{902, 902, 100, 127}}},
      {U"long_form", {6, Place{905, 990, 130, 200}}},
      {U"long_form_stepping_back", {6, Place{897, 897, 4, 9}}},
      {U"no_columns_stepping_far_back", {6, Place{2, 2}}},
      {U"long_form_to_a_large_line", {6, Place{70'000, 70'000, 0, 1}}},
      {U"line_of_many_entries", {600, Place{901, 901, 4, 9}}}};
  std::vector<Process> processes;
  for (const auto& [name, run] : forms) {
    // A call in the entry, and one after it, where a wrong length shows.
    Process& process = processes.emplace_back(DeepProcess(build, 2));
    Code& code = process.codes[0] = {{name}, {U"forms.py"}, 900};
    const std::vector<linetable::Run> runs = {
        {2, Place{900, 900}}, run, {6, Place{910, 910}}};
    for (const linetable::Run& each : runs)
      code.lines.insert(code.lines.end(), each.width / 2, each.place->line);
    code.units = static_cast<int>(code.lines.size());
    const auto table = linetable::Encode(process.python(), 900, runs);
    code.table.assign(table.begin(), table.end());
    std::vector<Call>& calls = process.interpreters[0].threads[0].calls;
    calls[0].unit = code.units - 5;
    calls[1].unit = code.units - 2;
  }
  return processes;
}

}  // namespace plumbline::oracle::frames
