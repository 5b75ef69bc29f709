#include "decoders/pclntab/index.h"

#include <algorithm>

namespace plumbline::pclntab::internal {
namespace {

// Functions may share tables and names, so a small file can describe any amount
// of work. The budget allows as many ranges as the table has bytes. Real tables
// use less than a fifth of it.
constexpr int64_t kCostOfARange = 256;

constexpr size_t kLongestName = 0x7fff;

}  // namespace

Index::Index(const Module& module) {
  // So that every offset and count fits 32 bits.
  int64_t budget =
      module.whole.size() <= INT32_MAX
          ? kCostOfARange * static_cast<int64_t>(module.whole.size())
          : 0;
  for (size_t i = 0; i + 1 < module.starts.size(); ++i) {
    const size_t first = ranges_.size();
    if (!AddRanges(module, i, budget)) {
      ranges_.resize(first);
      ranges_.push_back({.start = module.starts[i]});
    }
    for (Range& range : std::span(ranges_).subspan(first)) {
      if (range.mark == kNoMark) continue;
      range.parent = static_cast<uint32_t>(
          Find(range.mark, first, ranges_.size()) - ranges_.data());
    }
  }
  ranges_.shrink_to_fit();

  const uint64_t size = module.starts.back();
  while (size >> shift_ > 2 * ranges_.size()) ++shift_;
  buckets_.resize((size >> shift_) + 2);
  uint32_t range = 0;
  for (uint64_t i = 0; i < buckets_.size(); ++i) {
    while (range + 1 < ranges_.size() &&
           ranges_[range + 1].start <= i << shift_) {
      ++range;
    }
    buckets_[i] = range;
  }
}

bool Index::AddRanges(const Module& module, size_t function, int64_t& budget) {
  std::optional<Error> error;
  Function reader(module, error);
  if (!reader.Open(function)) return false;
  const auto from_header = [&](std::string_view text) {
    return static_cast<uint32_t>(reinterpret_cast<const uint8_t*>(text.data()) -
                                 module.whole.data());
  };
  const uint32_t entry = module.starts[function];
  Position position = reader.start();
  for (uint64_t offset = 0; offset < module.starts[function + 1] - entry;
       offset = std::min(
           {position.file.until, position.line.until, position.call.until})) {
    if (budget <= 0) return false;
    const Position before = position;
    Frame frame;
    std::optional<uint32_t> mark;
    if (!reader.Read(static_cast<uint32_t>(offset), position, frame, mark)) {
      // It may have read all that there is.
      budget -= static_cast<int64_t>(module.whole.size());
      return false;
    }
    budget -= kCostOfARange + (position.file.next - before.file.next) +
              (position.line.next - before.line.next) +
              (position.call.next - before.call.next) +
              static_cast<int64_t>(frame.function.size() + frame.file.size());
    if (std::max(frame.function.size(), frame.file.size()) > kLongestName) {
      return false;
    }
    ranges_.push_back(
        {.start = entry + static_cast<uint32_t>(offset),
         .name = from_header(frame.function),
         .file = frame.file == kNoFile ? 0 : from_header(frame.file),
         .name_size = static_cast<uint16_t>(frame.function.size()),
         .file_size = static_cast<uint16_t>(frame.file.size() & kLongestName),
         .wrapper = frame.wrapper,
         .line = frame.line,
         .start_line = frame.start_line,
         .mark = mark ? entry + *mark : kNoMark});
  }
  return true;
}

}  // namespace plumbline::pclntab::internal
