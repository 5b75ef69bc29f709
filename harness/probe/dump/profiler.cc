#include "harness/probe/dump/profiler.h"

#include <algorithm>
#include <cctype>
#include <csignal>

#include "plumbline/frames_linux.h"
#include "support/error.h"
#include "support/text.h"

namespace plumbline::harness::dump {
namespace {

constexpr std::string_view kPid = "{pid}";
constexpr std::string_view kPython = "{python}";
// The exit statuses of a shell, and of the dynamic loader.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;
constexpr int kKilled = 128;  // Plus the signal.

bool Mentions(std::string text, const std::vector<std::string>& phrases) {
  for (char& c : text) {
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return std::ranges::any_of(
      phrases, [&](const std::string& p) { return Contains(text, p); });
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
      lines.push_back(Excerpt(ReplaceAll(line, "\t", "    "), 200));
    }
  }
  return Join(lines, "\n");
}

// For a shell, with {pid} and {python} outside any quotes of ours.
std::string OwnCommand(std::vector<std::string> words) {
  if (words.size() == 1) return words[0];
  for (std::string& word : words) {
    if (word == kPid || word == kPython) continue;
    // Their braces make ShellQuote put the word in single quotes.
    word = ReplaceAll(ReplaceAll(ShellQuote(word), kPid, "'{pid}'"), kPython,
                      "'{python}'");
  }
  return Join(words, " ");
}

}  // namespace

Profiler::Profiler(const std::vector<std::string>& words, bool native,
                   double timeout)
    : name_(Join(words, " ")), native_(native), timeout_(timeout) {
  if (Contains(name_, kPid)) {
    command_ = OwnCommand(words);
    return;
  }
  if (words.size() > 1)
    throw InputError(
        "a profiler's command needs {pid} where the process id goes");
  driver_ = FindDriver(Driver::kDumps, words[0]);
  if (native && !driver_.Set("NATIVE", "yes"))
    throw InputError("--native: this profiler's driver has no native mode");
  name_ = driver_.NameAndVersion(timeout) + (native ? " --native" : "");
  refusals_ = driver_.Header("refusal");
}

Profiler Profiler::Unpaused() const {
  Profiler copy = *this;
  copy.driver_.Set("UNPAUSED", "yes");
  return copy;
}

std::string Profiler::Commands(const Python& python,
                               std::string_view pid) const {
  if (!command_.empty())
    return ReplaceAll(ReplaceAll(command_, kPid, pid), kPython,
                      ShellQuote(python.path)) +
           "\n";
  Driver driver = driver_;
  driver.Set("PYTHON", ShellQuote(python.path));
  driver.Set("PID", pid);
  return driver.Commands();
}

std::vector<Frames> Profiler::Read(std::string output) const {
  for (const std::string& command : driver_.Header("convert")) {
    Completed run = RunShell(command, timeout_, driver_.folder, output);
    if (!run.ok())
      throw InputError(Format("{}: {}", command, Gist(run.errors)));
    output = std::move(run.output);
  }
  std::vector<Frames> threads = ReadOutput(output);
  for (Frames& frames : threads) {
    if (native_) std::erase_if(frames, IsInNativeSource);
  }
  return threads;
}

Dump Profiler::Run(const Python& python, pid_t pid) const {
  const Completed run =
      RunShell(Commands(python, std::to_string(pid)), timeout_);
  const std::string said = run.errors + (run.ok() ? "" : run.output);
  Dump dump;
  dump.message = Format("it {}\n{}", run.Describe(), Gist(said));
  if (!run.status) {
    dump.breakdown = run.flooded() ? Fault::kBadOutput : Fault::kHung;
    return dump;
  }
  if (run.status->code == kCannotExecute || run.status->code == kNotFound) {
    throw InputError("cannot run the profiler: " + dump.message);
  }
  try {
    if (run.ok()) dump.threads = Read(run.output);
    dump.declined =
        dump.threads.empty() && run.status->signal == 0 &&
        (run.status->code <= kKilled || run.status->code > kKilled + SIGSYS);
    for (const std::string& mark : driver_.Header("doubt"))
      dump.declined |= Contains(run.output, mark);
    std::erase(dump.threads, Frames());
  } catch (const InputError& error) {
    dump.breakdown = Fault::kBadOutput;
    dump.message = error.what();
  }
  if (!dump.threads.empty()) return dump;
  const auto closed = frames::LiveProcess(pid).CheckAccess();
  if ((closed && closed->kind == frames::ReaderError::Kind::kNoPermission) ||
      Mentions(said, {"permission denied", "insufficient permission",
                      "operation not permitted"})) {
    dump.obstacle = Dump::kNoPermission;
  } else if (Mentions(said, refusals_)) {
    dump.obstacle = Dump::kUnsupported;
  } else if (Mentions(said, {"no module named", "cannot find module",
                             "can't open file", "cannot open shared object",
                             "not found (required by", "usage:"})) {
    dump.obstacle = Dump::kCannotStart;
  }
  if (!run.ok() || dump.obstacle != Dump::kNone)
    dump.breakdown = Fault::kCrashed;
  return dump;
}

}  // namespace plumbline::harness::dump
