// Every frame of a module, decoded once.
#ifndef DECODERS_PCLNTAB_INDEX_H_
#define DECODERS_PCLNTAB_INDEX_H_

#include "decoders/pclntab/function.h"

namespace plumbline::pclntab::internal {

class Index {
 public:
  explicit Index(const Module& module);

  /// Hands `take` the depth and each frame at `offset`, which is in some
  /// function, and gives their number. Gives 0 if the tables must be asked.
  size_t Walk(const Module& module, uint32_t offset, auto take) const {
    const uint32_t* bucket = &buckets_[uint64_t{offset} >> shift_];
    const Range* range = Find(offset, bucket[0], bucket[1] + 1);
    const auto* base = reinterpret_cast<const char*>(module.whole.data());
    for (size_t depth = 0; depth < inlining::kMaxInlineDepth; ++depth) {
      if (range->name == 0) break;
      take(depth, Frame{{base + range->name, range->name_size},
                        range->file == 0 ? kNoFile
                                         : std::string_view(base + range->file,
                                                            range->file_size),
                        module.first_address + offset,
                        range->line,
                        range->start_line,
                        range->wrapper != 0});
      if (range->mark == kNoMark) return depth + 1;
      offset = range->mark;
      range = &ranges_[range->parent];
    }
    return 0;
  }

 private:
  static constexpr uint32_t kNoMark = UINT32_MAX;

  /// Addresses with one innermost frame. It never straddles two cache lines.
  struct alignas(32) Range {
    uint32_t start = 0;
    // From the header. A name of 0 means that the range is not indexed.
    uint32_t name = 0;
    uint32_t file = 0;
    uint16_t name_size = 0;
    uint16_t file_size : 15 = 0;
    uint16_t wrapper : 1 = 0;
    int32_t line = 0;
    int32_t start_line = 0;
    uint32_t mark = kNoMark;
    uint32_t parent = 0;  ///< The range that holds `mark`.
  };

  /// The last of the ranges from `first` to before `end` that starts by then.
  [[nodiscard]] const Range* Find(uint32_t offset, size_t first,
                                  size_t end) const {
    const Range* found = &ranges_[first];
    for (size_t count = end - first; count > 1; count -= count / 2) {
      found += found[count / 2].start <= offset ? count / 2 : 0;
    }
    return found;
  }

  bool AddRanges(const Module& module, size_t function, int64_t& budget);

  std::vector<Range> ranges_;
  std::vector<uint32_t> buckets_;  // The range at each multiple of 2^shift_.
  int shift_ = 0;
};

}  // namespace plumbline::pclntab::internal

#endif  // DECODERS_PCLNTAB_INDEX_H_
