#include "cli/command.h"
#include "harness/subjects/pprof/profile_files.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::cli {
namespace {

namespace subject = targets::inlining;

std::string Explain(const oracle::inlining::Refusal& refusal,
                    const subject::Input& input) {
  if (refusal.kind == "count_overflow") {
    return Format(
        "samples[{}].count: the stack's total overflows the limit of {}",
        refusal.stack, inlining::kMaxCount);
  }
  return Format("samples[{}].stack[{}]: the inline parents of {:#x} {}",
                refusal.stack, refusal.frame,
                input.stacks[refusal.stack].pcs[refusal.frame],
                refusal.kind == "parent_cycle"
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
        .Require();
    arguments.Text("-o,--output", "OUT.pb.gz", output_,
                   "Write a pprof profile; - is standard output");
    arguments.Flag("--json", json_, "Print the Locations and samples");
  }

  int Run() override {
    if (!json_ && output_.empty()) {
      throw InputError("say where the profile goes: -o OUT.pb.gz, or --json");
    }
    if (json_ && output_ == "-") {
      throw InputError("-o - and --json cannot share standard output");
    }
    const JsonView file = LoadJson(path_);
    const subject::Input input = subject::ReadInput(file);
    WarnOfUnknownParent(input.symbols);
    subject::TableSymbolizer symbolizer(input.symbols);
    const subject::Built built = subject::Build(symbolizer, input.stacks);
    if (!built.refusals.empty()) {
      PrintNote(Format("plumbline: {}: {}", Printable(path_),
                       Explain(built.refusals.front(), input)));
      return kFinding;
    }
    if (!output_.empty()) {
      harness::SaveProfile(pprof::FromInlining(built.profile), output_);
    }
    if (json_) Print(Dump(subject::ToJson(built.profile)));
    return kAllWell;
  }

 private:
  std::string path_;
  std::string output_;
  bool json_ = false;
};

const Registered<CommandSpec> kCommand(
    {"compress", "Re-compress stacks of inlined frames into Locations",
     "plumbline compress stacks.json -o cpu.pb.gz\n"
     "plumbline compress regressions/inlining/go50996.json --json",
     Make<Compress>});

}  // namespace
}  // namespace plumbline::cli
