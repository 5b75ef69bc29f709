#include "harness/subjects/linetable/ask_cpython.h"

#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::harness {
namespace {

constexpr int kCannotAskStatus = 3;
constexpr double kLongestSilence = 600;

void Ask(const Python& python, const std::vector<std::string>& words,
         std::string_view input,
         const std::function<void(const JsonView&)>& take) {
  if (!targets::linetable::IsKnownPython(python.version)) {
    throw CannotAsk("this Plumbline does not know Python " + python.Name());
  }
  Command command{{python.path, "-B", "-E", "-s",
                   DataRoot() + "/oracles/linetable/ask_cpython.py"}};
  command.argv.insert(command.argv.end(), words.begin(), words.end());
  Subprocess child(command);
  child.Send(input);
  child.CloseInput();
  const std::string source = "the output of " + python.path;
  while (auto line = child.ReadLine(Now() + kLongestSilence)) {
    const JsonView record = ParseJson(*line, source);
    take(record);
  }
  const Completed end{child.Wait(Now() + 10), "", child.TakeErrors()};
  if (end.ok()) return;
  if (end.status && end.status->code == kCannotAskStatus) {
    throw CannotAsk(Format("{}: {}", python.path, Trim(end.errors)));
  }
  throw InputError(Format("{} {}\n{}", ShellCommand(command.argv),
                          end.Describe(), end.errors));
}

}  // namespace

Swept SweepStandardLibrary(const Python& python, std::optional<double> seconds,
                           const RecordSink& take) {
  std::vector<std::string> words = {"stdlib"};
  if (seconds) words.push_back(Format("{:.3f}", *seconds));
  Swept swept;
  Ask(python, words, "", [&](const JsonView& record) {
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

void AskAboutTables(const Python& python,
                    const std::vector<targets::linetable::Request>& tables,
                    const RecordSink& take) {
  std::string input;
  for (const targets::linetable::Request& request : tables) {
    input += Format("{} -{} {}\n", request.first_line, ToHex(request.table),
                    request.offsets.at(0));
  }
  size_t answered = 0;
  Ask(python, {"tables"}, input, [&](const JsonView& record) {
    auto recorded = targets::linetable::ReadRecorded(python.version, record);
    if (recorded.request.table != tables.at(answered++).table) {
      record.Fail("the interpreter changed the table that it was given");
    }
    take(std::move(recorded));
  });
}

}  // namespace plumbline::harness
