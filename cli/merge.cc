#include "cli/command.h"
#include "harness/formats/profile_files.h"
#include "harness/process/memory_limit.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

class Merge : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .List("IN", "IN", inputs_,
              "Profiles: pprof's or gperftools' CPU ones, plain or compressed; "
              "- is standard input")
        .Require()
        .Reads("profile");
    arguments
        .Text("-o,--output", "OUT.pb.gz", output_,
              "Where to write the sum; - is standard output")
        .Require()
        .Writes("profile");
    arguments.Flag("--strict", strict_,
                   "Refuse inputs whose sample types or units differ");
    arguments.Flag(
        "--no-drop-frames", unfiltered_,
        "Clear the inputs' drop_frames, so that pprof shows every frame");
    harness::DeclareProfileLimits(arguments, limits_);
  }

  int Run() override {
    harness::EnforceMemoryLimit();
    limits_.rules = strict_ ? pprof::Rules::kStrict : pprof::Rules::kLenient;
    const pprof::Profile merged =
        harness::MergeProfileFiles(inputs_, limits_, unfiltered_);
    harness::RequireNothingLost(inputs_, merged, output_, limits_);
    harness::SaveProfile(merged, output_);
    PrintNote(Format("Merged {}: {}, {}", Counted(inputs_.size(), "profile"),
                     Counted(merged.samples.size(), "sample"),
                     Counted(merged.locations.size(), "Location")));
    return kAllWell;
  }

 private:
  std::vector<std::string> inputs_;
  std::string output_;
  pprof::Limits limits_;
  bool strict_ = false;
  bool unfiltered_ = false;
};

const Registered<CommandSpec> kMergeCommand(
    {"merge", "Merge pprof profiles; the result does not depend on their order",
     "plumbline merge cpu-*.pb.gz -o all.pb.gz", Make<Merge>});

}  // namespace
}  // namespace plumbline::cli
