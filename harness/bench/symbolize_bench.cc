// Against llvm-symbolizer, on CPython's library.
#include "harness/bench/bench.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/symbolize/mapped_binary.h"
#include "oracles/choices.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"

namespace plumbline::bench {
namespace {

// LLVM takes the outermost name from any symbol there, and without a line it
// gives the file that the symbol table names.
std::string ChainOf(const JsonView& frames, const char* function,
                    const char* file, const char* line) {
  std::string chain;
  std::string callee;
  for (const JsonView& frame : frames.Items()) {
    const int number = frame[line].Integer<int>();
    chain +=
        Format("{} {}:{} ", std::exchange(callee, frame[function].String()),
               number == 0 ? "" : BaseName(frame[file].String()), number);
  }
  return chain;
}

void AgainstLlvm(const Measure& measure) {
  const std::string library = Runtime("python-3.12") + "/lib/libpython3.12.so";
  harness::Binary binary({library}, "");
  const pprof::MappedFile code = MappingsAsLinked(binary).at(0);
  std::vector<std::string> addresses;
  for (oracle::Random random(31); addresses.size() < 100'000;) {
    const uint64_t address = code.start + random.Below(code.limit - code.start);
    if (binary.ExtentAt(address))
      addresses.push_back(Format("{:#x}\n", address));
  }
  const std::string all = Join(addresses, "");
  const std::vector<std::string> ours = {PlumblineCommand(), "symbolize",
                                         library};
  const std::vector<std::string> theirs = {"llvm-symbolizer",
                                           "--obj=" + library};
  const auto output = [&](std::vector<std::string> argv, const char* option) {
    argv.emplace_back(option);
    return harness::MustRun({argv}, 600, all).output;
  };
  const std::string lines = output(theirs, "--output-style=JSON");
  std::string_view unread = lines;
  const auto answers =
      ParseJson(output(ours, "--json"), "ours")["addresses"].Items();
  for (size_t i = 0; i < addresses.size(); ++i) {
    const JsonView other = ParseJson(TakeLine(unread), theirs[0]);
    if (ChainOf(answers.at(i)["frames"], "function", "file", "line") !=
        ChainOf(other["Symbol"], "FunctionName", "FileName", "Line"))
      throw Mismatch("llvm-symbolizer has other frames at " + addresses[i]);
    // A symbol is its function's name, perhaps with a suffix such as ".cold".
    const std::string name =
        answers[i]["frames"].Items().back()["function"].String();
    const std::vector<std::string> symbols =
        binary.SymbolsAt(ParseHex(Trim(addresses[i])).value());
    if (!IsAmong(other["Symbol"].Items().back()["FunctionName"].String(),
                 symbols) ||
        std::ranges::none_of(symbols, [&](const std::string& symbol) {
          return symbol == name || symbol.starts_with(name + ".");
        }))
      throw Mismatch("llvm-symbolizer has another function at " + addresses[i]);
  }

  const harness::ScratchFolder scratch;
  const auto row = [&](const char* work, const std::string& input,
                       double goal) {
    const std::string path = scratch.Write("addresses", input);
    measure({work, "process", Process("plumbline symbolize", ours, path),
             Process(theirs[0], theirs, path), goal, 1});
  };
  row("symbolize, 100,000 addresses", all, 2);
  row("symbolize, one address", addresses[0], 1);
}

const Registered<Benchmark> kLlvm({"commands/symbolize",
                                   {"python-3.12"},
                                   AgainstLlvm});

}  // namespace
}  // namespace plumbline::bench
