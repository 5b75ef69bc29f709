#include "harness/probe/profiler.h"

#include <algorithm>
#include <cctype>

#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "plumbline/frames_linux.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

constexpr std::string_view kPid = "{pid}";
// The exit statuses of a shell, and of the dynamic loader.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;
// The deepest program's stack takes under 2 MB in every form that we know.
constexpr size_t kOutputLimit = size_t{16} << 20;

bool Mentions(std::string text, const std::vector<std::string>& phrases) {
  for (char& c : text) {
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return std::any_of(phrases.begin(), phrases.end(),
                     [&](const std::string& p) { return Contains(text, p); });
}

// Collapsed stacks do not mark native frames.
bool IsInNativeSource(const Place& place) {
  const std::string suffix =
      place.file.substr(std::min(place.file.rfind('.'), place.file.size()));
  return Contains(place.file, ".so") ||
         (!suffix.empty() &&
          Contains(".c .h .cc .cpp .hpp .S .rs ", suffix + " "));
}

// The first lines that have words in them, so not a logo.
std::string Gist(std::string_view text) {
  if (text.starts_with("Traceback")) {
    return Excerpt(Trim(text).substr(Trim(text).rfind('\n') + 1), 200);
  }
  std::vector<std::string> lines;
  while (!text.empty() && lines.size() < 4) {
    const std::string_view line = TakeWord(text, "\r\n");
    if (line.starts_with("Stack backtrace")) break;
    if (!Contains(line, "\x1b") && !Trim(line).empty()) {
      lines.push_back(Excerpt(line, 200));
    }
  }
  return Join(lines, "\n");
}

}  // namespace

Profiler::Profiler(const std::vector<std::string>& words, bool native,
                   double timeout)
    : native_(native), timeout_(timeout) {
  if (Contains(Join(words, " "), kPid)) {
    through_shell_ = words.size() == 1;
    driver_ = {.name = Join(words, " "),
               .command = words,
               .parse = ParseJsonOrCollapsed,
               .refusals = {"unsupported", "not supported"}};
  } else if (words.size() == 1) {
    UseDriver(words[0]);
  } else {
    throw InputError(
        "a profiler's command needs {pid} where the process id goes");
  }
  // A user's own command has whatever option it needs.
  if (!native || Contains(driver_.name, kPid)) return;
  if (driver_.native_option.empty()) {
    throw InputError("--native: this profiler's driver has no native mode");
  }
  driver_.command.push_back(driver_.native_option);
}

void Profiler::UseDriver(const std::string& given) {
  std::vector<std::string> names;
  for (const Driver& driver : Drivers()) {
    names.push_back(driver.name);
    if (BaseName(given).starts_with(driver.name)) driver_ = driver;
  }
  if (driver_.name.empty()) {
    throw InputError(Format(
        "there is no driver for {}; there are for {}. For any other profiler, "
        "give its command with {{pid}} in it, or see --help for those that "
        "sample",
        Printable(given), Join(names, ", ")));
  }
  if (driver_.command[0] != "{profiler}") return;
  program_ = given == "plumbline" ? ProgramPath() : given;
  if (!FindProgram(program_)) {
    throw InputError(
        Format("{} is not {}", Printable(given),
               Contains(given, "/") ? "an executable file" : "on PATH"));
  }
}

std::string Profiler::Describe() const {
  std::string text = driver_.name;
  if (!program_.empty()) {
    const Completed run = harness::Run(
        {.argv = {program_, "--version"}, .output_limit = 1 << 20}, timeout_);
    const auto words = Split(run.output, " \n");
    if (run.ok() && !words.empty()) text += " " + Excerpt(words.back(), 30);
  }
  return native_ && !driver_.native_option.empty()
             ? text + " " + driver_.native_option
             : text;
}

std::vector<std::string> Profiler::Words(const Python& python,
                                         const std::string& pid) const {
  std::vector<std::string> words = driver_.command;
  for (std::string& word : words) {
    word = ReplaceAll(word, kPid, pid);
    word = ReplaceAll(word, "{python}",
                      through_shell_ ? ShellQuote(python.path) : python.path);
  }
  if (!program_.empty()) words[0] = program_;
  return words;
}

std::string Profiler::ShellLine(const Python& python) const {
  if (through_shell_) return Words(python, "$!")[0];
  std::vector<std::string> quoted;
  for (const std::string& word : Words(python, std::string(kPid))) {
    // The braces make ShellQuote put the word in single quotes.
    quoted.push_back(word == kPid ? "$!"
                                  : ReplaceAll(ShellQuote(word), kPid, "'$!'"));
  }
  return Join(quoted, " ");
}

Dump Profiler::Run(const Python& python, pid_t pid) const {
  std::vector<std::string> words = Words(python, std::to_string(pid));
  if (through_shell_) words.insert(words.begin(), {"sh", "-c"});
  const Completed run =
      harness::Run({.argv = words, .output_limit = kOutputLimit}, timeout_);
  const std::string said = run.errors + (run.ok() ? "" : run.output);
  Dump dump;
  dump.message = Format("it {}\n{}", run.Describe(), Gist(said));
  if (!run.status) {
    dump.breakdown = run.flooded() ? Fault::kUnreadable : Fault::kHung;
    return dump;
  }
  if (run.status->code == kCannotExecute || run.status->code == kNotFound) {
    throw InputError("cannot run the profiler: " + dump.message);
  }
  // With 1, our own command has printed what it could not merge.
  if (!run.ok() &&
      !(native_ && driver_.name == "plumbline" && run.status->code == 1)) {
    dump.breakdown = Fault::kCrashed;
  } else {
    try {
      dump.threads = driver_.parse(run.output);
    } catch (const InputError& error) {
      dump.breakdown = Fault::kUnreadable;
      dump.message = error.what();
    }
    for (Frames& frames : dump.threads) {
      if (native_) std::erase_if(frames, IsInNativeSource);
    }
    std::erase_if(dump.threads, [](const Frames& f) { return f.empty(); });
    if (!dump.threads.empty()) return dump;
  }
  const auto closed = frames::LiveProcess(pid).CheckAccess();
  if ((closed && closed->kind == frames::ReaderError::Kind::kNoPermission) ||
      Mentions(said, {"permission denied", "insufficient permission",
                      "operation not permitted"})) {
    dump.obstacle = Dump::kNoPermission;
  } else if (Mentions(said, driver_.refusals)) {
    dump.obstacle = Dump::kUnsupported;
  } else if (Mentions(said, {"no module named", "cannot find module",
                             "can't open file", "cannot open shared object",
                             "not found (required by", "usage:"})) {
    dump.obstacle = Dump::kCannotStart;
  }
  if (dump.obstacle != Dump::kNone) dump.breakdown = Fault::kCrashed;
  return dump;
}

}  // namespace plumbline::harness
