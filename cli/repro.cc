#include "harness/fuzz/repro.h"

#include <algorithm>

#include "cli/command.h"
#include "harness/process/memory_limit.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

// The name becomes a file's and a test's.
void RequirePlainName(const std::string& name) {
  const bool plain = std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  });
  if (plain && !name.starts_with('.')) return;
  throw InputError(Format(
      "--save {}: use only letters, digits, '-', '_' and '.'", Excerpt(name)));
}

int Repro(CommandLine& arguments) {
  harness::ReproOptions options;
  std::string name;
  std::string folder;
  bool json = false;
  arguments
      .List("FILE", "FILE", options.paths,
            "Crash inputs from any engine, folders of them, or regression "
            "files; - is standard input")
      .Require();
  arguments.Text(
      "--target", "NAME", options.target,
      "The fuzz target (default: by the file's name or folder, else all)");
  arguments.Text("--fuzzer", "PROGRAM", options.fuzzer,
                 "Replay in your own kit-built fuzzer");
  arguments.Text("--planted", "BUG", options.planted,
                 "Replay against this planted bug");
  arguments.Text("--save", "NAME", name, "Write regressions/SUBJECT/NAME.json");
  arguments.Text("--into", "FOLDER", folder,
                 "With --save: in place of regressions/");
  harness::DeclareMaxMemory(arguments);
  arguments.Flag("--json", json, "Print JSON");
  arguments.Parse();

  if (name.ends_with(".json")) name.resize(name.size() - 5);
  RequirePlainName(name);
  if (!options.fuzzer.empty() && !(options.target + options.planted).empty()) {
    throw InputError(
        "--fuzzer has its own target and decoder; give neither --target nor "
        "--planted with it");
  }
  const harness::ReproReport report = harness::Reproduce(options);
  Print(json ? Dump(report.ToJson()) : report.Text());
  if (!name.empty()) harness::SaveRegressions(report, name, folder);
  return report.Count().ExitStatus();
}

const Registered<Command> kReproCommand(
    {"repro", "Replay crash inputs or regression files, and say what they mean",
     "plumbline repro regressions/linetable/table-231-3.12.json\n"
     "plumbline repro out/default/crashes --save cut-varint",
     Repro});

}  // namespace
}  // namespace plumbline::cli
