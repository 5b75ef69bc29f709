// Profiles by path. Failures throw InputError, which names the file.
#ifndef HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_
#define HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_

#include <string>

#include "plumbline/pprof.h"

namespace plumbline::harness {

inline constexpr const char* kMaxSizeHelp =
    "Refuse a profile larger than this once decompressed: 500M, 2G (default "
    "1G, at most 4G)";

/// Reads the value of --max-size; the default if it is empty.
pprof::Limits ParseProfileLimits(const std::string& max_size);

/// The file's bytes, still compressed. "-" is standard input.
std::string ReadProfileBytes(const std::string& path,
                             const pprof::Limits& limits);

[[noreturn]] void FailOnProfile(const std::string& path,
                                const pprof::Error& error);

pprof::Profile LoadProfile(const std::string& path,
                           const pprof::Limits& limits = {});

/// Reuses the memory that `profile` has.
void LoadProfileInto(const std::string& path, const pprof::Limits& limits,
                     pprof::Profile& profile);

/// Writes it gzipped, and atomically. "-" is standard output.
void SaveProfile(const pprof::Profile& profile, const std::string& path);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_
