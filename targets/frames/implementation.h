// What the checks take: a stack walker and a merger, over plain data. Ours, a
// planted bug and anyone else's are all implementations of this.
#ifndef TARGETS_FRAMES_IMPLEMENTATION_H_
#define TARGETS_FRAMES_IMPLEMENTATION_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracles/frames/stacks.h"
#include "plumbline/frames.h"

namespace plumbline::targets::frames {

namespace decoder = ::plumbline::frames;
namespace model = ::plumbline::oracle::frames;

// Plain numbers and flags, which say nothing of how a walker works.
using decoder::Limits;
using decoder::MergedFrame;
using decoder::Options;
using decoder::Runtime;

/// Fills all of `out` from the process's memory, or returns false.
using ReadMemory =
    std::function<bool(uint64_t address, std::span<uint8_t> out)>;

/// `source` has a Read of that form, and must outlive the result.
ReadMemory ReaderOf(auto& source) {
  return [&source](uint64_t address, std::span<uint8_t> out) {
    return source.Read(address, out);
  };
}

struct Frame {
  model::Place place;
  uint32_t evaluation = 0;  ///< The native evaluation frame that runs it.
  bool entry = false;       ///< It is the oldest of that evaluation's frames.
};

struct Thread {
  uint64_t id = 0;
  std::vector<Frame> frames;  ///< Leaf first, and so are evaluations counted.
  uint32_t evaluations = 0;
  std::string fault;  ///< Why the frames stop early, such as "cycle"; or empty.
};

struct Sample {
  std::vector<Thread> threads;
  std::string fault;   ///< Why threads may be missing, or empty.
  bool whole = false;  ///< The walker claims that nothing is missing.
};

/// Takes a sample with each call, and may keep what it learns between calls.
using Sampler = std::function<Sample(const ReadMemory&)>;

using MergedStack = std::optional<std::vector<MergedFrame>>;

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_IMPLEMENTATION_H_
