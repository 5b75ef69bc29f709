#include "harness/tools/compress/compress.h"

#include <algorithm>

#include "cli/command.h"
#include "harness/formats/profile_files.h"
#include "support/error.h"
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
         std::ranges::any_of(start, [](char c) {
           return static_cast<uint8_t>(c) < ' ' && !Contains("\t\n\r", {&c, 1});
         });
}

std::optional<pprof::Profile> Build(const std::string& path,
                                    const pprof::Limits& limits,
                                    harness::Binary* binary) {
  std::string input =
      ReadText(path, std::max<size_t>(kMaxFileSize, limits.max_size));
  if (const auto error = harness::Unpack(input, limits))
    harness::FailOnProfile(path, *error);
  if (!IsProfile(input)) {
    harness::StacksFile file = harness::ParseStacks(
        input, path, binary == nullptr, limits.max_records);
    std::string().swap(input);
    return CompressStacks(std::move(file), path, binary, limits.max_records);
  }
  pprof::Profile profile;
  if (const auto error = Read(input, profile, limits))
    harness::FailOnProfile(path, *error);
  if (binary == nullptr) {
    throw InputError(Printable(path) +
                     ": it is a pprof profile; to repair it, give --binary");
  }
  std::string().swap(input);
  RepairProfile(profile, *binary);
  return profile;
}

int Compress(CommandLine& arguments) {
  std::string path;
  harness::BinaryOptions binary_options;
  std::optional<harness::Binary> binary;
  std::string output;
  pprof::Limits limits = {.rules = pprof::Rules::kLenient};
  bool json = false;
  arguments
      .Text("INPUT", "FILE", path,
            "Stacks as JSON, or with --binary a pprof profile to repair; - "
            "is standard input")
      .Require()
      .Reads(arguments.Peek("--binary") ? "input" : "stacks file");
  harness::DeclareBinary(
      arguments, binary_options,
      "Take symbols from this ELF file's Go table, DWARF or symbol table");
  arguments
      .Text("-o,--output", "OUT.pb.gz", output,
            "Write a pprof profile; - is standard output")
      .Writes("profile");
  arguments.Flag("--json", json, "Print the Locations and samples");
  harness::DeclareProfileLimits(arguments, limits);
  arguments.Parse();

  if (!json && output.empty()) {
    throw InputError("say where the profile goes: -o OUT.pb.gz, or --json");
  }
  if (!binary_options.path.empty()) binary.emplace(binary_options, "--binary ");
  const std::optional<pprof::Profile> profile =
      Build(path, limits, binary ? &*binary : nullptr);
  if (binary) binary->WarnOfMissingDwarf();
  if (!profile) return kFinding;
  if (!output.empty()) harness::SaveProfile(*profile, output);
  if (json) harness::PrintAsJson(*profile);
  return kAllWell;
}

const Registered<Command> kCompressCommand(
    {"compress",
     "Turn raw stacks into a pprof profile, or repair a profile's inlined "
     "frames",
     "plumbline compress stacks.json --binary ./server -o cpu.pb.gz\n"
     "plumbline compress cpu.pb.gz --binary ./server -o repaired.pb.gz\n"
     "plumbline compress regressions/inlining/go50996.json --json",
     Compress});

}  // namespace
}  // namespace plumbline::cli
