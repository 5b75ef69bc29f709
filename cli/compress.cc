#include "harness/tools/compress/compress.h"

#include <algorithm>

#include "cli/command.h"
#include "harness/formats/profile_files.h"
#include "harness/process/memory_limit.h"
#include "support/error.h"
#include "support/format.h"
#include "support/read_text.h"

namespace plumbline::cli {
namespace {

// A profile's first fields are lengths and small numbers, and gzip's first byte
// is 0x1f. Text has none of those.
bool IsProfile(std::string_view input) {
  const std::string_view start = input.substr(0, 32);
  // The reader names a legacy one.
  if (start.starts_with("--- ") ||
      Contains(start.substr(0, start.find_first_of("{/")), " profile: "))
    return true;
  return !Trim(start).starts_with('{') &&
         std::any_of(start.begin(), start.end(), [](char c) {
           return static_cast<uint8_t>(c) < ' ' && !Contains("\t\n\r", {&c, 1});
         });
}

class Compress : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .Text("INPUT", "FILE", path_,
              "Stacks as JSON, or with --binary a pprof profile to repair; - "
              "is standard input")
        .Require()
        .Reads(Peek("--binary") ? "input" : "stacks file");
    harness::DeclareBinary(
        arguments, binary_options_,
        "Take symbols from this ELF file's Go table, DWARF or symbol table");
    arguments
        .Text("-o,--output", "OUT.pb.gz", output_,
              "Write a pprof profile; - is standard output")
        .Writes("profile");
    arguments.Flag("--json", json_, "Print the Locations and samples");
    harness::DeclareProfileLimits(arguments, limits_);
  }

  int Run() override {
    if (!json_ && output_.empty()) {
      throw InputError("say where the profile goes: -o OUT.pb.gz, or --json");
    }
    harness::EnforceMemoryLimit();
    if (!binary_options_.path.empty())
      binary_.emplace(binary_options_, "--binary ");
    const std::optional<pprof::Profile> profile = Build();
    if (binary_) binary_->WarnOfMissingDwarf();
    if (!profile) return kFinding;
    if (!output_.empty()) harness::SaveProfile(*profile, output_);
    if (json_) harness::PrintAsJson(*profile);
    return kAllWell;
  }

 private:
  std::optional<pprof::Profile> Build() {
    std::string input =
        ReadText(path_, std::max<size_t>(kMaxFileSize, limits_.max_size));
    if (const auto error = harness::Unpack(input, limits_))
      harness::FailOnProfile(path_, *error);
    if (!IsProfile(input)) {
      harness::StacksFile file =
          harness::ParseStacks(input, path_, !binary_, limits_.max_records);
      std::string().swap(input);
      return CompressStacks(std::move(file), path_,
                            binary_ ? &*binary_ : nullptr, limits_.max_records);
    }
    pprof::Profile profile;
    if (const auto error = Read(input, profile, limits_))
      harness::FailOnProfile(path_, *error);
    if (!binary_) {
      throw InputError(Printable(path_) +
                       ": it is a pprof profile; to repair it, give --binary");
    }
    std::string().swap(input);
    RepairProfile(profile, *binary_);
    return profile;
  }

  std::string path_;
  harness::BinaryOptions binary_options_;
  std::optional<harness::Binary> binary_;
  std::string output_;
  pprof::Limits limits_ = {.rules = pprof::Rules::kLenient};
  bool json_ = false;
};

const Registered<CommandSpec> kCompressCommand(
    {"compress",
     "Turn raw stacks into a pprof profile, or repair a profile's inlined "
     "frames",
     "plumbline compress stacks.json --binary ./server -o cpu.pb.gz\n"
     "plumbline compress cpu.pb.gz --binary ./server -o repaired.pb.gz\n"
     "plumbline compress regressions/inlining/go50996.json --json",
     Make<Compress>});

}  // namespace
}  // namespace plumbline::cli
