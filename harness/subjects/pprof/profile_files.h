// Profiles by path. Failures throw InputError, which names the file.
#ifndef HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_
#define HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_

#include <optional>
#include <string>
#include <vector>

#include "plumbline/pprof.h"
#include "support/arguments.h"

namespace plumbline::harness {

/// Declares --max-size and --max-memory.
void DeclareProfileLimits(Arguments& arguments, pprof::Limits& limits);

/// Declares --binary.
void DeclareBinary(Arguments& arguments, std::string& path,
                   const std::string& help);

/// The file's bytes, decompressed and counted as input. "-" is standard input.
/// Gives a fault in them, and throws if there are none to be had.
std::optional<pprof::Error> ReadPlainProfile(const std::string& path,
                                             const pprof::Limits& limits,
                                             std::string& plain);

[[noreturn]] void FailOnProfile(const std::string& path,
                                const pprof::Error& error);

pprof::Profile LoadProfile(const std::string& path,
                           const pprof::Limits& limits = {});

/// Holds a few small inputs at a time, or one large one. Throws InputError for
/// the first of `paths` that has a fault.
pprof::Profile MergeProfileFiles(const std::vector<std::string>& paths,
                                 const pprof::Limits& limits);

/// Writes it gzipped, and atomically. "-" is standard output.
void SaveProfile(const pprof::Profile& profile, const std::string& path);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_
