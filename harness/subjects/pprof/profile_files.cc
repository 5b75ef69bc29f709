#include "harness/subjects/pprof/profile_files.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {

pprof::Limits ParseProfileLimits(const std::string& max_size) {
  if (max_size.empty()) return {};
  char* end = nullptr;
  double size = std::strtod(max_size.c_str(), &end);
  std::string unit(Trim(end));
  for (char& c : unit) c = static_cast<char>(std::tolower(c & 0x7f));
  const size_t power =
      std::string_view("kmg").find(unit.empty() ? 'b' : unit[0]);
  if (power != std::string_view::npos) {
    size *= static_cast<double>(uint64_t{1024} << (10 * power));
    unit.erase(0, unit.starts_with(unit.substr(0, 1) + "i") ? 2 : 1);
  }
  const bool in_range =
      size >= 1 && size <= static_cast<double>(pprof::Limits::kLargestMaxSize);
  if (!in_range || !(unit.empty() || unit == "b")) {
    throw InputError(Format(
        "--max-size {}: expected a size up to 4G, such as 65536, 500M or 2G",
        Excerpt(max_size)));
  }
  return {static_cast<uint64_t>(size)};
}

std::string ReadProfileBytes(const std::string& path,
                             const pprof::Limits& limits) {
  // gzip makes what it cannot compress a little larger.
  const uint64_t most = limits.max_size + limits.max_size / 100 + 4096;
  if (RegularFileSize(path).value_or(0) > most) {
    FailOnProfile(path, {.kind = pprof::ErrorKind::kTooLarge,
                         .message = Format(
                             "the file is larger than the limit of {} bytes",
                             limits.max_size)});
  }
  return ReadFile(path, most);
}

void FailOnProfile(const std::string& path, const pprof::Error& error) {
  throw InputError(Format(
      "{}: {}{}", Printable(path), Excerpt(error.message, 1000),
      error.kind == pprof::ErrorKind::kTooLarge ? "; --max-size raises it"
                                                : ""));
}

void LoadProfileInto(const std::string& path, const pprof::Limits& limits,
                     pprof::Profile& profile) {
  if (const auto error =
          Read(ReadProfileBytes(path, limits), profile, limits)) {
    FailOnProfile(path, *error);
  }
}

pprof::Profile LoadProfile(const std::string& path,
                           const pprof::Limits& limits) {
  pprof::Profile profile;
  LoadProfileInto(path, limits, profile);
  return profile;
}

void SaveProfile(const pprof::Profile& profile, const std::string& path) {
  std::string bytes;
  if (const auto error = Write(profile, bytes)) FailOnProfile(path, *error);
  if (path != "-") return WriteFileAtomically(path, bytes);
  if (isatty(STDOUT_FILENO) != 0) {
    throw InputError("-o -: a profile is binary, and this is a terminal");
  }
  Print(bytes);
}

}  // namespace plumbline::harness
