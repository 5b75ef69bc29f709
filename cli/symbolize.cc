#include "cli/command.h"
#include "harness/process/memory_limit.h"
#include "harness/tools/symbolize/answers.h"

namespace plumbline::cli {
namespace {

int Symbolize(CommandLine& arguments) {
  harness::BinaryOptions options;
  std::vector<std::string> addresses;
  bool json = false;
  arguments
      .Text("EXE", "EXE", options.path,
            "A Go binary, stripped or not, or any ELF file with DWARF or a "
            "symbol table")
      .Require()
      .Reads("binary");
  arguments.List("ADDRESS", "ADDRESS", addresses,
                 "In hex, as objdump shows it; with none, one a line from "
                 "standard input");
  harness::DeclareDebugSearch(arguments, options);
  arguments.Flag("--json", json, "Print JSON");
  harness::DeclareMaxMemory(arguments);
  arguments.Parse();
  harness::PrintFramesAt(addresses, options, json);
  return kAllWell;
}

const Registered<Command> kSymbolizeCommand(
    {"symbolize",
     "Print the frames at a binary's addresses, inlined ones included",
     "plumbline symbolize ./server 0x47b2c4 0x47b2e0\n"
     "plumbline symbolize ./server --json <addresses.txt",
     Symbolize});

}  // namespace
}  // namespace plumbline::cli
