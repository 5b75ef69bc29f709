// Profiles by path. Failures throw InputError, which names the file.
#ifndef HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_
#define HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "plumbline/pprof.h"
#include "support/arguments.h"

namespace plumbline::harness {

/// Declares --max-size and --max-memory.
void DeclareProfileLimits(Arguments& arguments, pprof::Limits& limits);

/// Decompresses what `read` gives, counts it as input, and converts it if it is
/// gperftools'.
std::optional<pprof::Error> Unpack(const std::function<std::string()>& read,
                                   const pprof::Limits& limits,
                                   std::string& plain);

/// The file's bytes, unpacked and counted as input. "-" is standard input.
/// Gives a fault in them, and throws if there are none to be had.
std::optional<pprof::Error> ReadPlainProfile(const std::string& path,
                                             const pprof::Limits& limits,
                                             std::string& plain);

[[noreturn]] void FailOnProfile(const std::string& path,
                                const pprof::Error& error);

pprof::Profile LoadProfile(const std::string& path,
                           const pprof::Limits& limits = {});

/// Holds a few small inputs at a time, or one large one. Throws InputError for
/// the first of `paths` that has a fault. Prints what the rules drop or
/// convert.
pprof::Profile MergeProfileFiles(const std::vector<std::string>& paths,
                                 const pprof::Limits& limits);

/// Throws InputError if `output` is one of `inputs`, and in a format that
/// SaveProfile does not write.
void RequireNoFormatLost(const std::vector<std::string>& inputs,
                         const std::string& output,
                         const pprof::Limits& limits);

/// Writes it gzipped, and atomically. "-" is standard output.
void SaveProfile(const pprof::Profile& profile, const std::string& path);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_PPROF_PROFILE_FILES_H_
