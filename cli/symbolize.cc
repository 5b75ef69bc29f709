#include <array>
#include <iostream>

#include "cli/command.h"
#include "harness/process/interrupt.h"
#include "harness/process/memory_limit.h"
#include "harness/symbolize/binary.h"
#include "harness/symbolize/names.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/read_text.h"

namespace plumbline::cli {
namespace {

using harness::SourceFrame;

std::string NotAnAddress(std::string_view text) {
  return Format("'{}' is not a hexadecimal address of up to 64 bits{}",
                Excerpt(text),
                Contains(text, std::string(1, '\0'))
                    ? "; if this is UTF-16, save it as UTF-8"
                    : "");
}

std::string AddressText(uint64_t address,
                        const std::vector<SourceFrame>& frames) {
  std::string text =
      Format("{:#x}\n{}", address, frames.empty() ? "  in no function\n" : "");
  for (const SourceFrame& frame : frames) {
    text += Format("  {}{}{}{}\n", Printable(harness::Demangle(frame.symbol())),
                   frame.file.empty()
                       ? ""
                       : Format(" at {}:{}", Printable(frame.file), frame.line),
                   &frame == &frames.back() ? "" : " (inlined)",
                   frame.is_wrapper ? " (wrapper)" : "");
  }
  return text;
}

Json AddressJson(uint64_t address, const std::vector<SourceFrame>& frames) {
  Json list = Json::array();
  for (const SourceFrame& frame : frames) {
    const std::string name = harness::Demangle(frame.symbol());
    Json item = {{"function", name},
                 {"file", frame.file},
                 {"line", frame.line},
                 {"start_line", frame.start_line}};
    if (name != frame.symbol()) item["linkage_name"] = frame.symbol();
    if (frame.is_wrapper) item["wrapper"] = true;
    list.push_back(std::move(item));
  }
  return {{"address", Format("{:#x}", address)}, {"frames", std::move(list)}};
}

class Symbolize {
 public:
  int Run(CommandLine& arguments) {
    arguments
        .Text("EXE", "EXE", options_.path,
              "A Go binary, stripped or not, or any ELF file with DWARF or a "
              "symbol table")
        .Require()
        .Reads("binary");
    arguments.List("ADDRESS", "ADDRESS", words_,
                   "In hex, as objdump shows it; with none, one a line from "
                   "standard input");
    harness::DeclareDebugSearch(arguments, options_);
    arguments.Flag("--json", json_, "Print JSON");
    harness::DeclareMaxMemory(arguments);
    arguments.Parse();

    const auto addresses = Map(words_, [](const std::string& word) {
      if (const auto address = ParseHex(Trim(word))) return *address;
      throw InputError("ADDRESS: " + NotAnAddress(Trim(word)));
    });
    if (options_.path == "-" && addresses.empty()) {
      throw InputError(
          "standard input cannot hold both the binary and the addresses");
    }
    binary_.emplace(options_, "");
    binary_->WarnOfMissingDwarf();
    if (!binary_->go_problem().empty()) {
      PrintNote(Format("warning: {}: {}, so its other symbols are used",
                       Printable(options_.path), binary_->go_problem()));
    }
    for (const uint64_t address : addresses) Answer(address);
    if (addresses.empty()) AnswerStandardInput();
    if (json_) Print(started_ ? "]}\n" : "{\"addresses\": []}\n");
    if (!first_error_.empty()) throw InputError(first_error_);
    return kAllWell;
  }

 private:
  void AnswerStandardInput() {
    std::array<char, 4096> line{};
    size_t number = 1;
    for (; std::cin.getline(line.data(), line.size()); ++number) {
      const size_t size = std::cin.gcount() - (std::cin.eof() ? 0 : 1);
      const std::string text = DecodeText({line.data(), size});
      for (const std::string_view word : Split(text, " \t\r")) {
        if (const auto address = ParseHex(word)) {
          Answer(*address);
        } else {
          Reject(word, number);
        }
      }
    }
    harness::ThrowIfInterrupted();
    if (!std::cin.eof()) {
      first_error_ =
          Format("standard input, line {}: it is longer than {} bytes", number,
                 line.size() - 1);
    }
  }

  // It gets a reply in its place, so that the later ones stay in step.
  void Reject(std::string_view word, size_t line) {
    if (first_error_.empty())
      first_error_ =
          Format("standard input, line {}: {}", line, NotAnAddress(word));
    if (!json_) return Print(Excerpt(word) + "\n  not an address\n");
    PrintItem({{"address", Excerpt(word)},
               {"frames", Json::array()},
               {"error", "not an address"}});
  }

  void PrintItem(const Json& item) {
    Print((std::exchange(started_, true) ? ", " : "{\"addresses\": [") +
          Dump(item));
  }

  // Each answer ends a line, for a caller that waits for it.
  void Answer(uint64_t address) {
    harness::ThrowIfInterrupted();
    const std::vector<SourceFrame> frames = binary_->FramesAt(address);
    binary_->ThrowIfDamaged();
    if (!json_) return Print(AddressText(address, frames));
    PrintItem(AddressJson(address, frames));
  }

  harness::BinaryOptions options_;
  std::vector<std::string> words_;
  std::optional<harness::Binary> binary_;
  std::string first_error_;
  bool json_ = false;
  bool started_ = false;
};

const Registered<Command> kSymbolizeCommand(
    {"symbolize",
     "Print the frames at a binary's addresses, inlined ones included",
     "plumbline symbolize ./server 0x47b2c4 0x47b2e0\n"
     "plumbline symbolize ./server --json <addresses.txt",
     [](CommandLine& arguments) { return Symbolize().Run(arguments); }});

}  // namespace
}  // namespace plumbline::cli
