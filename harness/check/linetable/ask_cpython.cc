#include "harness/check/linetable/ask_cpython.h"

#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::harness {

void AskCPython(const Python& python, const std::vector<std::string>& words,
                std::string_view input,
                const std::function<void(const JsonView&)>& take) {
  constexpr int kCannotAskStatus = 3;
  constexpr double kLongestSilence = 600;
  if (!targets::linetable::IsKnownPython(python.version)) {
    throw Unavailable("this Plumbline does not know Python " + python.Name());
  }
  Command command{{python.path, "-B", "-E", "-s",
                   DataRoot() + "/oracles/linetable/ask_cpython.py"}};
  Append(command.argv, words);
  Subprocess child(command);
  child.Send(input);
  child.CloseInput();
  const std::string source = "the output of " + python.path;
  while (auto line = child.ReadLine(Now() + kLongestSilence)) {
    take(ParseJson(*line, source));
  }
  const Completed end{child.Wait(Now() + 10), "", child.TakeErrors()};
  if (end.ok()) return;
  if (end.status && end.status->code == kCannotAskStatus) {
    throw Unavailable(Format("{}: {}", python.path, Trim(end.errors)));
  }
  throw InputError(Format("{} {}\n{}", ShellCommand(command.argv),
                          end.Describe(), end.errors));
}

Swept SweepStandardLibrary(const Python& python, std::optional<double> seconds,
                           const RecordSink& take) {
  std::vector<std::string> words = {"stdlib"};
  if (seconds) words.push_back(Format("{:.3f}", *seconds));
  Swept swept;
  AskCPython(python, words, "", [&](const JsonView& record) {
    if (record.Find("files")) {
      swept = {record["files"].Integer<size_t>(),
               record["read"].Integer<size_t>(),
               record["not_compiled"].Integer<size_t>()};
    } else {
      take(targets::linetable::ReadRecorded(python.version, record));
    }
  });
  return swept;
}

}  // namespace plumbline::harness
