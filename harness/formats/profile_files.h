// The one reader of profiles, in whichever format, and their writer. Failures
// throw InputError, which names the file.
#ifndef HARNESS_FORMATS_PROFILE_FILES_H_
#define HARNESS_FORMATS_PROFILE_FILES_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plumbline/pprof.h"
#include "support/arguments.h"

namespace plumbline::harness {

/// Declares --max-size, --max-records and --max-memory.
void DeclareProfileLimits(Arguments& arguments, pprof::Limits& limits);

/// Decompresses `bytes`, and converts them if they are gperftools'.
std::optional<pprof::Error> Unpack(std::string& bytes,
                                   const pprof::Limits& limits);

/// The file's bytes, unpacked. "-" is standard input.
/// Gives a fault in them, and throws if there are none to be had.
std::optional<pprof::Error> ReadPlainProfile(const std::string& path,
                                             const pprof::Limits& limits,
                                             std::string& plain);

/// Words for a limit that --max-records sets, such as `most` "labels".
std::string OverRecordLimit(uint64_t most, std::string_view what);

[[noreturn]] void FailOnProfile(const std::string& path,
                                const pprof::Error& error);

pprof::Profile LoadProfile(const std::string& path,
                           const pprof::Limits& limits = {});

inline constexpr size_t kDeepestSample = 100'000;

struct PrintedFrame {
  std::string_view name;  ///< It has the function's name somewhere in it.
  int64_t line = 0;       ///< Not stated unless it is positive.
  std::string_view file;
  bool inlined = false;  ///< In the frame that calls it.
  /// As perf prints them, or as a profile has them that names no function.
  uint64_t address = 0;
  std::string_view binary;
};

struct PrintedSample {
  double weight = 1;       ///< Its count, time or bytes.
  double count = weight;   ///< It stands for at least so many samples.
  bool truncated = false;  ///< It is marked as lacking its root end.
  bool of_allocations = false;
  std::string_view thread;     ///< Empty if the format does not say.
  std::optional<double> time;  ///< It orders a thread's samples, in any unit.
  std::span<const PrintedFrame> frames;  ///< Root first.
  /// The seconds, or for allocations the bytes, if the format states them.
  std::optional<double> amount;
};
/// Whether a frame's name has a number that may be a line in an unknown form.
bool HidesALine(std::string_view name);

using SampleSink = std::function<void(const PrintedSample&)>;

/// May give lines to the Locations that have none, before any sample is read.
using AddressLookup = std::function<void(pprof::Profile&)>;

/// Returns the format's name. `bytes` are unpacked.
const char* ReadSamples(std::string bytes, const std::string& source,
                        const SampleSink& sink,
                        const AddressLookup& lookup = nullptr,
                        pprof::Limits limits = {});

/// The same for a file. perf and jfr are run to read their own.
const char* ReadSamplesOf(const std::string& path, const SampleSink& sink,
                          const AddressLookup& lookup,
                          const pprof::Limits& limits);

/// Holds a few small inputs at a time, or one large one. Throws InputError for
/// the first of `paths` that has a fault. Prints what the rules drop or
/// convert. `unfiltered` clears each input's `drop_frames`.
pprof::Profile MergeProfileFiles(const std::vector<std::string>& paths,
                                 const pprof::Limits& limits,
                                 bool unfiltered = false);

/// Throws InputError if `output` is one of `inputs`, and has a sample type that
/// `sum` lacks, or a format that SaveProfile does not write.
void RequireNothingLost(const std::vector<std::string>& inputs,
                        const pprof::Profile& sum, const std::string& output,
                        const pprof::Limits& limits);

/// Writes it gzipped, and atomically. "-" is standard output.
void SaveProfile(const pprof::Profile& profile, const std::string& path);

}  // namespace plumbline::harness

#endif  // HARNESS_FORMATS_PROFILE_FILES_H_
