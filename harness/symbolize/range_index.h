// Finds what is at an address, among ranges that may overlap.
#ifndef HARNESS_SYMBOLIZE_RANGE_INDEX_H_
#define HARNESS_SYMBOLIZE_RANGE_INDEX_H_

#include <algorithm>
#include <cstdint>
#include <vector>

namespace plumbline::harness {

template <typename T>
class RangeIndex {
 public:
  struct Range {
    uint64_t start;
    uint64_t end;
    T value;
    uint64_t reach = 0;  ///< The highest end so far.
  };

  RangeIndex() = default;
  explicit RangeIndex(std::vector<Range> ranges) : ranges_(std::move(ranges)) {
    std::ranges::stable_sort(ranges_, {}, &Range::start);
    uint64_t reach = 0;
    for (Range& range : ranges_)
      range.reach = reach = std::max(reach, range.end);
  }

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }

  /// Those that hold it: the highest start first, and of equals the last given.
  [[nodiscard]] std::vector<const T*> At(uint64_t address) const {
    std::vector<const T*> found;
    auto range = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
    while (range != ranges_.begin() && (--range)->reach > address) {
      if (range->end > address) found.push_back(&range->value);
    }
    return found;
  }

 private:
  std::vector<Range> ranges_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_RANGE_INDEX_H_
