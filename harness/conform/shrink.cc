#include "harness/conform/shrink.h"

#include <algorithm>

#include "support/clock.h"

namespace plumbline::harness {
namespace {

using targets::linetable::Model;
using targets::linetable::Range;
using targets::linetable::Request;

class Shrinker {
 public:
  Shrinker(Request request, const std::function<bool(const Request&)>& fails,
           double deadline)
      : best_(std::move(request)), fails_(fails), deadline_(deadline) {}

  Request Run() {
    HalveOffsets();
    for (size_t before = SIZE_MAX; best_.table.size() < before;) {
      before = best_.table.size();
      DropEntries();
      DropDamagedTail();
      Request plain = best_;
      plain.first_line = 1;
      if (best_.first_line != 1) Try(std::move(plain));
    }
    MoveOffsetToItsRangeStart();
    return best_;
  }

 private:
  bool Try(Request candidate) {
    if (Now() > deadline_ || !fails_(candidate)) return false;
    best_ = std::move(candidate);
    return true;
  }

  void HalveOffsets() {
    while (best_.offsets.size() > 1) {
      const auto half = static_cast<ptrdiff_t>(best_.offsets.size() / 2);
      Request front = best_;
      Request back = best_;
      front.offsets.resize(half);
      back.offsets.erase(back.offsets.begin(), back.offsets.begin() + half);
      if (!Try(std::move(front)) && !Try(std::move(back))) return;
    }
  }

  void MoveOffsetToItsRangeStart() {
    if (best_.offsets[0] <= 0) return;
    const Model model = best_.ReadModel();
    const Range* range = model.Find(best_.offsets[0]);
    const int64_t end = model.ranges.empty() ? 0 : model.ranges.back().end;
    const int64_t start = range != nullptr ? range->start : end;
    Request early = best_;
    early.offsets = {static_cast<int32_t>(
        start + start % oracle::linetable::CodeUnit(best_.python))};
    Try(std::move(early));
  }

  // Takes out the entries [first, last], and keeps each offset on its
  // instruction.
  [[nodiscard]] Request Without(const Model& model, size_t first,
                                size_t last) const {
    const Range& from = model.ranges[first];
    const Range& to = model.ranges[last];
    Request smaller = best_;
    smaller.table.erase(
        smaller.table.begin() + static_cast<ptrdiff_t>(from.first_byte),
        smaller.table.begin() +
            static_cast<ptrdiff_t>(to.first_byte + to.byte_count));
    // An lnotab's pair holds the width of the range before it.
    const bool lnotab = oracle::linetable::HasLnotab(best_.python);
    const int64_t start = lnotab ? model.ranges[first - 1].start : from.start;
    const int64_t end = lnotab ? to.start : to.end;
    for (int32_t& offset : smaller.offsets) {
      if (offset >= end) offset = static_cast<int32_t>(offset - (end - start));
      offset -= offset % oracle::linetable::CodeUnit(best_.python);
    }
    return smaller;
  }

  void DropEntries() {
    const size_t lowest = oracle::linetable::HasLnotab(best_.python) ? 1 : 0;
    Model model = best_.ReadModel();
    for (size_t chunk = model.ranges.size(); chunk > 0; chunk /= 2) {
      for (size_t end = model.ranges.size();
           end > lowest && Now() < deadline_;) {
        const size_t first = end - std::min(chunk, end - lowest);
        if (Try(Without(model, first, end - 1))) model = best_.ReadModel();
        end = std::min(first, model.ranges.size());
      }
    }
  }

  // Bytes that the model could not read as entries. Pairs stay pairs.
  void DropDamagedTail() {
    if (!best_.ReadModel().damage) return;
    const size_t step = oracle::linetable::HasLocations(best_.python) ? 1 : 2;
    for (size_t chunk = best_.table.size() / step; chunk > 0; chunk /= 2) {
      for (bool dropped = true; dropped && best_.table.size() > chunk * step;) {
        Request shorter = best_;
        shorter.table.resize(best_.table.size() - chunk * step);
        dropped = Try(std::move(shorter));
      }
    }
  }

  Request best_;
  const std::function<bool(const Request&)>& fails_;
  double deadline_;
};

}  // namespace

Request Shrink(Request request,
               const std::function<bool(const Request&)>& fails,
               double deadline) {
  return Shrinker(std::move(request), fails, deadline).Run();
}

}  // namespace plumbline::harness
