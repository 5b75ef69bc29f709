// plumbline::frames, as the checks see it.
#ifndef TARGETS_FRAMES_OURS_H_
#define TARGETS_FRAMES_OURS_H_

#include <functional>

#include "oracles/frames/stacks.h"
#include "plumbline/frames.h"
#include "targets/engine/subject.h"

namespace plumbline::targets::frames {

namespace decoder = ::plumbline::frames;
namespace model = ::plumbline::oracle::frames;

using decoder::Frame;
using decoder::Limits;
using decoder::Memory;
using decoder::MergedFrame;
using decoder::Options;
using decoder::Runtime;
using decoder::Sample;
using decoder::Thread;

using MergedStack = std::optional<std::vector<MergedFrame>>;

model::Place PlaceOf(const Frame& frame);

/// "3.13t". The second gives nothing if that is no build of ours.
inline std::string NameOf(const Runtime& runtime) {
  return decoder::BuildName(runtime.python, runtime.free_threaded);
}
std::optional<Runtime> RuntimeNamed(std::string_view build, uint64_t address);

/// What a sampler of ours is made from.
struct Parts {
  decoder::Layout layout;
  Options options;
  uint64_t runtime = 0;
  /// They see each thread of each sample.
  std::vector<std::function<void(Thread&, Memory&, const Parts&)>> steps;
  /// If set, it changes what is to be merged.
  void (*before_merge)(std::vector<std::string_view>& native,
                       Thread&) = nullptr;
};

/// Each is where a planted bug goes wrong.
using Bugs = std::vector<void (*)(Parts&)>;

class Sampler {
 public:
  /// Attaches to a process. Throws InputError to refuse the build.
  Sampler(const Bugs& bugs, const Runtime& runtime, Memory& memory,
          const Options& options = {});

  /// It lasts until the next call.
  const Sample& Take(Memory& memory);
  /// Puts the thread's frames in place of the evaluation frames among `native`
  /// (function names, leaf first). Gives nothing if the stacks do not match.
  [[nodiscard]] MergedStack Merge(std::span<const std::string> native,
                                  Thread thread) const;

  /// For the other ways to walk, in which no bug is planted.
  decoder::Walker& walker() { return walker_; }

 private:
  Parts parts_;
  decoder::Walker walker_;
  Sample sample_;
};

const std::vector<PlantedBug>& PlantedBugs();
const std::vector<PlantedBug>& Habits();
Bugs BugsOf(const Planting& planted);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_OURS_H_
