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
  const bool plain = std::all_of(name.begin(), name.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  });
  if (plain && !name.starts_with('.')) return;
  throw InputError(Format(
      "--save {}: use only letters, digits, '-', '_' and '.'", Excerpt(name)));
}

class Repro : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .List("FILE", "FILE", options_.paths,
              "Crash inputs from any engine, folders of them, or regression "
              "files; - is standard input")
        .Require();
    arguments.Text(
        "--target", "NAME", options_.target,
        "The fuzz target (default: by the file's name or folder, else all)");
    arguments.Text("--fuzzer", "PROGRAM", options_.fuzzer,
                   "Replay in your own kit-built fuzzer");
    arguments.Text("--planted", "BUG", options_.planted,
                   "Replay against this planted bug");
    arguments.Text("--save", "NAME", name_,
                   "Write regressions/SUBJECT/NAME.json");
    arguments.Text("--into", "FOLDER", folder_,
                   "With --save: in place of regressions/");
    harness::DeclareMaxMemory(arguments);
    arguments.Flag("--json", json_, "Print JSON");
  }

  int Run() override {
    if (name_.ends_with(".json")) name_.resize(name_.size() - 5);
    RequirePlainName(name_);
    if (!options_.fuzzer.empty() &&
        !(options_.target + options_.planted).empty()) {
      throw InputError(
          "--fuzzer has its own target and decoder; give neither --target nor "
          "--planted with it");
    }
    harness::EnforceMemoryLimit();
    const harness::ReproReport report = harness::Reproduce(options_);
    Print(json_ ? Dump(report.ToJson()) : report.Text());
    if (!name_.empty()) harness::SaveRegressions(report, name_, folder_);
    return report.Count().ExitStatus();
  }

 private:
  harness::ReproOptions options_;
  std::string name_;
  std::string folder_;
  bool json_ = false;
};

const Registered<CommandSpec> kReproCommand(
    {"repro", "Replay crash inputs or regression files, and say what they mean",
     "plumbline repro regressions/linetable/table-231-3.12.json\n"
     "plumbline repro out/default/crashes --save cut-varint",
     Make<Repro>});

}  // namespace
}  // namespace plumbline::cli
