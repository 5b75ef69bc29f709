// Merges profiles by path, on several cores.
#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <new>

#include "harness/formats/profile_files.h"
#include "harness/process/interrupt.h"
#include "harness/process/subprocess.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

// Adding is serial and a quarter of the work, so more would only wait.
constexpr size_t kMostThreads = 4;
// Decoded, a profile can take 25 times its size.
constexpr uint64_t kLargestSmallProfile = uint64_t{1} << 20;

// False if it is large or a pipe, which can be read only once, or has a fault.
bool ReadIfSmall(const std::string& path, const pprof::Limits& limits,
                 pprof::Profile& profile) {
  if (path == "-" ||
      RegularFileSize(path).value_or(UINT64_MAX) > kLargestSmallProfile)
    return false;
  const pprof::Limits small{std::min(limits.max_size, kLargestSmallProfile),
                            limits.rules};
  try {
    std::string plain;
    return !ReadPlainProfile(path, small, plain) &&
           !Read(plain, profile, limits);
  } catch (const InputError&) {
    return false;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace

pprof::Profile MergeProfileFiles(const std::vector<std::string>& paths,
                                 const pprof::Limits& limits, bool unfiltered) {
  std::mutex mutex;  // Guards the two below.
  pprof::Merger merger(limits.rules);
  std::vector<bool> added(paths.size());
  const auto add = [&](size_t i, pprof::Profile& profile) {
    if (unfiltered) profile.drop_frames = profile.keep_frames = 0;
    const std::lock_guard lock(mutex);
    std::optional<pprof::Error> error = merger.Add(profile, paths[i]);
    added[i] = !error;
    return error;
  };
  // The sum does not depend on the inputs' order, so threads add what they can
  // in any order. They report nothing: what they leave is read in order.
  std::atomic<size_t> next = 1;
  const auto add_small_files = [&] {
    pprof::Profile scratch;  // Each read reuses its memory.
    for (size_t i = next++; i < paths.size(); i = next++) {
      ThrowIfInterrupted();
      if (ReadIfSmall(paths[i], limits, scratch) && add(i, scratch))
        next = paths.size();
    }
  };
  for (size_t i = 0; i < paths.size(); ++i) {
    // The first input has the sample types that an error compares with.
    if (i == 1) {
      std::vector<std::future<void>> others(
          std::min({CoreCount(), kMostThreads, paths.size() - 1}) - 1);
      // With no policy given, it runs in `get` if no thread can be made.
      for (auto& other : others) other = std::async(add_small_files);
      add_small_files();
      for (auto& other : others) other.get();
    }
    if (added[i]) continue;
    ThrowIfInterrupted();
    pprof::Profile profile = LoadProfile(paths[i], limits);
    if (auto error = add(i, profile)) {
      const bool of_filter = Contains(error->message, "_frames: [");
      error->message += " of " + paths.front();
      if (of_filter)
        error->message += "; --no-drop-frames keeps every frame of both";
      FailOnProfile(paths[i], *error);
    }
  }
  pprof::Profile merged;
  if (const auto error = merger.Build(merged))
    throw InputError(Excerpt(error->message, 1000));
  for (const std::string& note : merger.Notes())
    PrintNote("warning: " + Excerpt(note, 1000));
  return merged;
}

}  // namespace plumbline::harness
