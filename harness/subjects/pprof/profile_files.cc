#include "harness/subjects/pprof/profile_files.h"

#include <unistd.h>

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
  DeclareMaxMemory(arguments);
}

void DeclareBinary(Arguments& arguments, std::string& path,
                   const std::string& help) {
  Argument& binary = arguments.Text("--binary", "EXE", path, help);
  binary.Reads("binary");
  // An unset shell variable must not turn the option off.
  binary.take = [&path](const std::string& given) {
    if (given.empty()) throw InputError("--binary: the path is empty");
    path = given;
  };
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
  std::optional<pprof::Error> error;
  plain = ReadInput([&] {
    std::string bytes = ReadFile(path, most);
    error = Decompress(bytes, limits);
    if (error) return std::string();
    return bytes;
  });
  return error;
}

void FailOnProfile(const std::string& path, const pprof::Error& error) {
  throw InputError(Format(
      "{}: {}{}", Printable(path), Excerpt(error.message, 1000),
      error.kind == pprof::ErrorKind::kTooLarge ? "; --max-size raises it"
                                                : ""));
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
