#include "cli/command.h"
#include "harness/process/memory_limit.h"
#include "harness/runtime/runtimes.h"
#include "harness/tools/explain/explanation.h"
#include "harness/tools/explain/pasted_table.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/linetable/pythons.h"

namespace plumbline::cli {
namespace {

using harness::Reading;

constexpr size_t kMaxInputSize = size_t{16} << 20;

Reading ParseReading(const std::string& name) {
  if (name.empty()) return Reading::kGuess;
  if (name == "decimal" || name == "dec") return Reading::kDecimal;
  if (name == "hex") return Reading::kHex;
  if (name == "raw") return Reading::kRaw;
  throw InputError(
      Format("--as {}: expected decimal, hex or raw", Excerpt(name)));
}

harness::PastedTable ReadTable(const std::string& text, Reading reading) {
  if (text == "-" || text.starts_with('@')) {
    const std::string path = text == "-" ? text : text.substr(1);
    return harness::ReadPastedFile(ReadFile(path, kMaxInputSize), reading);
  }
  try {
    return harness::ReadPastedText(text, reading);
  } catch (const InputError& error) {
    if (!Exists(text)) throw;
    throw InputError(
        Format("{} (to read that file, write @{})", error.what(), text));
  }
}

int Explain(CommandLine& arguments) {
  std::vector<std::string> words;
  std::string given_python;
  std::optional<int64_t> first_line;
  std::optional<int64_t> offset;
  std::string reading;
  bool json = false;
  arguments
      .List("TABLE", "TABLE", words,
            "The table as it was pasted, @FILE, or - for standard input")
      .Require();
  arguments
      .Text("--python", "X.Y", given_python,
            "A version, or an interpreter's path")
      .Require();
  arguments.Number("--first-line", first_line, INT32_MIN, INT32_MAX,
                   "co_firstlineno (default 1)");
  arguments.Number("--offset", offset, INT32_MIN, INT32_MAX,
                   "Also look up this byte offset of the bytecode");
  arguments.Text("--as", "READING", reading,
                 "decimal, hex or raw (default: by its looks)");
  arguments.Flag("--json", json, "Print JSON");
  harness::DeclareMaxMemory(arguments);
  arguments.Parse();

  const int python = harness::ResolvePythonVersion(given_python);
  targets::linetable::RequireKnownPython(python);
  harness::PastedTable pasted =
      ReadTable(Join(words, " "), ParseReading(reading));
  if (!pasted.note.empty()) PrintNote("note: " + pasted.note);
  targets::linetable::Request request{
      python, static_cast<int32_t>(first_line.value_or(1)),
      std::move(pasted.bytes)};
  if (offset) request.offsets.push_back(static_cast<int32_t>(*offset));
  return harness::ExplainTable(request, json) ? kAllWell : kFinding;
}

const Registered<Command> kExplainCommand(
    {"explain", "Show a line table entry by entry, or why it is malformed",
     "plumbline explain '[231]' --python 3.12\n"
     "plumbline explain \"b'\\x80\\x00\\xd9\\x04\\x05'\" --python 3.12 "
     "--offset 2",
     Explain});

}  // namespace
}  // namespace plumbline::cli
