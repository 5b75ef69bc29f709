#include "harness/formats/profile_files.h"

#include <unistd.h>

#include <filesystem>

#include "harness/formats/formats.h"
#include "harness/process/memory_limit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {

void DeclareProfileLimits(Arguments& arguments, pprof::Limits& limits) {
  arguments.Size("--max-size", limits.max_size,
                 pprof::Limits::kLargestMaxSize >> 30,
                 "Refuse a profile larger than this once decompressed: 500M, "
                 "2G (default 1G, at most 4G)");
  arguments.Size("--max-records", limits.max_records, 1,
                 "Refuse a file with more samples, Locations and other records "
                 "than this (default 16M, at most 1G)");
  DeclareMaxMemory(arguments);
}

std::optional<pprof::Error> Unpack(std::string& bytes,
                                   const pprof::Limits& limits) {
  if (auto error = ExpandFrames(bytes, limits.max_size)) return error;
  if (auto error = Decompress(bytes, limits)) return error;
  return ConvertGperftools(bytes, limits);
}

std::optional<pprof::Error> ReadPlainProfile(const std::string& path,
                                             const pprof::Limits& limits,
                                             std::string& plain) {
  // gzip makes what it cannot compress a little larger.
  const uint64_t most = limits.max_size + limits.max_size / 100 + 4096;
  if (RegularFileSize(path).value_or(0) > most) {
    return pprof::Error{
        .kind = pprof::ErrorKind::kTooLarge,
        .message = Format("the file is larger than the limit of {} bytes",
                          limits.max_size)};
  }
  plain = ReadFile(path, most);
  return Unpack(plain, limits);
}

std::string OverRecordLimit(uint64_t most, std::string_view what) {
  return Format("it has more than the limit of {} {}; --max-records raises it",
                most, what);
}

void FailOnProfile(const std::string& path, const pprof::Error& error) {
  throw InputError(Format(
      "{}: {}{}", Printable(path), Excerpt(error.message, 1000),
      error.kind != pprof::ErrorKind::kTooLarge ? ""
      : Contains(error.message, " bytes")       ? "; --max-size raises it"
                                                : "; --max-records raises it"));
}

pprof::Profile LoadProfile(const std::string& path,
                           const pprof::Limits& limits) {
  std::string plain;
  pprof::Profile profile;
  std::optional<pprof::Error> error = ReadPlainProfile(path, limits, plain);
  if (!error) error = Read(plain, profile, limits);
  if (error) FailOnProfile(path, *error);
  return profile;
}

void RequireNothingLost(const std::vector<std::string>& inputs,
                        const pprof::Profile& sum, const std::string& output,
                        const pprof::Limits& limits) {
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (!RegularFileSize(output) ||
        !std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input,
                                     output, ignored))
      continue;
    pprof::Profile profile;
    const auto error = Read(ReadFile(output, SIZE_MAX), profile, limits);
    if (profile.sample_types.size() > sum.sample_types.size()) {
      throw InputError(
          Format("-o {} would overwrite an input, and lose its sample types "
                 "that another input lacks; choose another name",
                 Printable(output)));
    }
    if (!error || error->kind != pprof::ErrorKind::kNotAProfile) return;
    throw InputError(
        Format("-o {} would overwrite an input of another format than gzipped "
               "pprof; choose another name",
               Printable(output)));
  }
}

void SaveProfile(const pprof::Profile& profile, const std::string& path) {
  if (isatty(DescriptorNamed(path).value_or(-1)) != 0) {
    throw InputError(Format(
        "-o {}: a profile is binary, and this is a terminal", Printable(path)));
  }
  std::string bytes;
  if (const auto error = Write(profile, bytes)) FailOnProfile(path, *error);
  WriteFileAtomically(path, bytes);
}

}  // namespace plumbline::harness
