#include "cli/command.h"
#include "harness/process/memory_limit.h"
#include "harness/subjects/pprof/profile_files.h"
#include "support/error.h"
#include "support/format.h"
#include "support/read_text.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::cli {
namespace {

namespace subject = targets::inlining;

std::string WhyRefused(const inlining::Error& error, size_t sample,
                       const subject::Stack& stack) {
  if (error.kind == inlining::ErrorKind::kCountOverflow) {
    return Format(
        "samples[{}].count: the stack's total overflows the limit of {}",
        sample, inlining::kMaxCount);
  }
  return Format("samples[{}].stack[{}]: the inline parents of {:#x} {}", sample,
                error.frame, stack.pcs[error.frame],
                error.kind == inlining::ErrorKind::kParentCycle
                    ? "form a cycle"
                    : Format("go deeper than the limit of {} frames",
                             inlining::kMaxInlineDepth));
}

void WarnOfUnknownParent(const subject::Symbols& symbols) {
  for (const auto& [pc, symbol] : symbols) {
    if (!symbol.parent || symbols.contains(*symbol.parent)) continue;
    PrintNote(
        Format("warning: the parent {:#x} of {:#x} has no symbol, so the "
               "chain ends there",
               *symbol.parent, pc));
    return;
  }
}

class Compress : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .Text("STACKS", "FILE", path_,
              "JSON with \"symbols\" and \"samples\", or - for standard input")
        .Require()
        .Reads("stacks file");
    arguments
        .Text("-o,--output", "OUT.pb.gz", output_,
              "Write a pprof profile; - is standard output")
        .Writes("profile");
    arguments.Flag("--json", json_, "Print the Locations and samples");
    harness::DeclareMaxMemory(arguments);
  }

  int Run() override {
    if (!json_ && output_.empty()) {
      throw InputError("say where the profile goes: -o OUT.pb.gz, or --json");
    }
    harness::EnforceMemoryLimit();
    std::optional<inlining::Profile> profile = Build();
    if (!profile) return kFinding;
    if (!output_.empty()) {
      const pprof::Profile converted = pprof::FromInlining(*profile);
      if (!json_) profile.reset();
      harness::SaveProfile(converted, output_);
    }
    if (json_) subject::PrintAsJson(*profile);
    return kAllWell;
  }

 private:
  [[nodiscard]] std::optional<inlining::Profile> Build() const {
    subject::Input input = subject::ParseInput(
        harness::ReadInput([&] { return ReadText(path_); }), path_);
    WarnOfUnknownParent(input.symbols);
    subject::TableSymbolizer symbolizer(input.symbols);
    inlining::Builder builder(symbolizer);
    for (size_t i = 0; i < input.stacks.size(); ++i) {
      const subject::Stack stack = std::move(input.stacks[i]);  // Frees it.
      if (const auto error = builder.Add(stack.pcs, stack.count)) {
        PrintNote(Format("plumbline: {}: {}", Printable(path_),
                         WhyRefused(*error, i, stack)));
        return std::nullopt;
      }
    }
    input = {};
    return builder.Build();
  }

  std::string path_;
  std::string output_;
  bool json_ = false;
};

const Registered<CommandSpec> kCompressCommand(
    {"compress", "Re-compress stacks of inlined frames into Locations",
     "plumbline compress stacks.json -o cpu.pb.gz\n"
     "plumbline compress regressions/inlining/go50996.json --json",
     Make<Compress>});

}  // namespace
}  // namespace plumbline::cli
