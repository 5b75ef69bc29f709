#include "cli/command.h"
#include "harness/formats/profile_files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

int Merge(CommandLine& arguments) {
  std::vector<std::string> inputs;
  std::string output;
  pprof::Limits limits;
  bool strict = false;
  bool unfiltered = false;
  arguments
      .List("IN", "IN", inputs,
            "Profiles: pprof's or gperftools' CPU ones, plain or compressed; "
            "- is standard input")
      .Require()
      .Reads("profile");
  arguments
      .Text("-o,--output", "OUT.pb.gz", output,
            "Where to write the sum; - is standard output")
      .Require()
      .Writes("profile");
  arguments.Flag("--strict", strict,
                 "Refuse inputs whose sample types or units differ");
  arguments.Flag(
      "--no-drop-frames", unfiltered,
      "Clear the inputs' drop_frames, so that pprof shows every frame");
  harness::DeclareProfileLimits(arguments, limits);
  arguments.Parse();

  limits.rules = strict ? pprof::Rules::kStrict : pprof::Rules::kLenient;
  const pprof::Profile merged =
      harness::MergeProfileFiles(inputs, limits, unfiltered);
  harness::RequireNothingLost(inputs, merged, output, limits);
  harness::SaveProfile(merged, output);
  PrintNote(Format("Merged {}: {}, {}", Counted(inputs.size(), "profile"),
                   Counted(merged.samples.size(), "sample"),
                   Counted(merged.locations.size(), "Location")));
  return kAllWell;
}

const Registered<Command> kMergeCommand(
    {"merge", "Merge pprof profiles; the result does not depend on their order",
     "plumbline merge cpu-*.pb.gz -o all.pb.gz", Merge});

}  // namespace
}  // namespace plumbline::cli
