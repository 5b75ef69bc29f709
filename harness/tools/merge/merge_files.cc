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

// A pipe can be read only once, and may never end.
bool IsSmallFile(const std::string& path) {
  return path != "-" &&
         RegularFileSize(path).value_or(UINT64_MAX) <= kLargestSmallProfile;
}

// The sum does not depend on the inputs' order, so threads add what they can in
// any order. They report nothing: what they leave is read in order afterwards.
class FileMerger {
 public:
  FileMerger(const std::vector<std::string>& paths, const pprof::Limits& limits,
             bool unfiltered)
      : paths_(paths),
        limits_(limits),
        unfiltered_(unfiltered),
        merger_(limits.rules),
        added_(paths.size()) {}

  pprof::Profile Run() {
    // The first input has the sample types that an error compares with.
    if (!paths_.empty()) AddOrFail(0);
    AddSmallFilesInParallel();
    for (size_t i = 1; i < paths_.size(); ++i) {
      if (!added_[i]) AddOrFail(i);
    }
    pprof::Profile merged;
    if (const auto error = merger_.Build(merged)) {
      throw InputError(Excerpt(error->message, 1000));
    }
    for (const std::string& note : merger_.Notes())
      PrintNote("warning: " + Excerpt(note, 1000));
    return merged;
  }

 private:
  std::optional<pprof::Error> Add(size_t i, pprof::Profile& profile) {
    if (unfiltered_) profile.drop_frames = profile.keep_frames = 0;
    return merger_.Add(profile, paths_[i]);
  }

  void AddOrFail(size_t i) {
    ThrowIfInterrupted();
    pprof::Profile profile = LoadProfile(paths_[i], limits_);
    if (auto error = Add(i, profile)) {
      const bool of_filter = Contains(error->message, "_frames: [");
      error->message += " of " + paths_.front();
      if (of_filter)
        error->message += "; --no-drop-frames keeps every frame of both";
      FailOnProfile(paths_[i], *error);
    }
  }

  void AddSmallFilesInParallel() {
    const size_t threads = std::min(CoreCount(), kMostThreads);
    std::vector<std::future<void>> others;
    for (size_t i = 1; i < threads && i + 1 < paths_.size(); ++i) {
      // With no policy given, it runs in `get` if no thread can be made.
      others.push_back(std::async([this] { AddSmallFiles(); }));
    }
    AddSmallFiles();
    for (std::future<void>& other : others) other.get();
  }

  void AddSmallFiles() {
    pprof::Profile scratch;  // Each read reuses its memory.
    for (size_t i = next_++; i < paths_.size(); i = next_++) {
      ThrowIfInterrupted();
      if (!AddIfSmall(i, scratch)) next_ = paths_.size();
    }
  }

  // False if the file has a fault, or memory is short.
  bool AddIfSmall(size_t i, pprof::Profile& profile) {
    if (!IsSmallFile(paths_[i])) return true;
    const pprof::Limits small{std::min(limits_.max_size, kLargestSmallProfile),
                              limits_.rules};
    try {
      std::string plain;
      if (auto error = ReadPlainProfile(paths_[i], small, plain))
        return error->kind == pprof::ErrorKind::kTooLarge;
      if (Read(plain, profile, limits_)) return false;
    } catch (const InputError&) {
      return false;
    } catch (const std::bad_alloc&) {
      return false;
    }
    const std::lock_guard lock(mutex_);
    added_[i] = !Add(i, profile);
    return added_[i];
  }

  const std::vector<std::string>& paths_;
  const pprof::Limits limits_;
  const bool unfiltered_;
  std::atomic<size_t> next_ = 1;
  std::mutex mutex_;  // Guards the two below.
  pprof::Merger merger_;
  std::vector<bool> added_;
};

}  // namespace

pprof::Profile MergeProfileFiles(const std::vector<std::string>& paths,
                                 const pprof::Limits& limits, bool unfiltered) {
  return FileMerger(paths, limits, unfiltered).Run();
}

}  // namespace plumbline::harness
