#include "targets/linetable/reductions.h"

namespace plumbline::targets::linetable {
namespace {

using oracle::linetable::CodeUnit;
using oracle::linetable::HasLnotab;

template <typename T>
void Erase(std::vector<T>& items, size_t from, size_t to) {
  items.erase(items.begin() + static_cast<ptrdiff_t>(from),
              items.begin() + static_cast<ptrdiff_t>(to));
}

// Takes out the entries [first, last], and keeps each offset on its
// instruction.
void DropEntries(const Model& model, size_t first, size_t last,
                 Request& request) {
  const Range& from = model.ranges[first];
  const Range& to = model.ranges[last];
  Erase(request.table, from.first_byte, to.first_byte + to.byte_count);
  // An lnotab's pair holds the width of the range before it.
  const bool lnotab = HasLnotab(request.python);
  const int64_t start = lnotab ? model.ranges[first - 1].start : from.start;
  const int64_t end = lnotab ? to.start : to.end;
  for (int32_t& offset : request.offsets) {
    if (offset >= end) offset = static_cast<int32_t>(offset - (end - start));
    offset -= offset % CodeUnit(request.python);
  }
}

void MoveToRangeStart(const Model& model, int unit, int32_t& offset) {
  const Range* range = model.Find(offset);
  const int64_t end = model.ranges.empty() ? 0 : model.ranges.back().end;
  const int64_t start = range != nullptr ? range->start : end;
  if (start < offset) offset = static_cast<int32_t>(start + start % unit);
}

}  // namespace

std::vector<Reduction> ReductionsOf(
    const Request& request, bool uniform,
    const std::function<CasePtr(const Request&)>& make_case) {
  std::vector<Reduction> ways;
  const auto add =
      [&](size_t parts,
          const std::function<void(size_t, size_t, Request&)>& change) {
        ways.push_back(
            {parts, [&request, make_case, change](size_t first, size_t count) {
               Request smaller = request;
               change(first, first + count, smaller);
               return smaller.offsets.empty() || smaller == request
                          ? nullptr
                          : make_case(smaller);
             }});
      };
  const auto model = std::make_shared<Model>(request.ReadModel());
  add(request.offsets.size(), [](size_t from, size_t to, Request& smaller) {
    Erase(smaller.offsets, from, to);
  });
  const size_t lowest = HasLnotab(request.python) ? 1 : 0;
  add(model->ranges.size() - lowest,
      [=](size_t from, size_t to, Request& smaller) {
        if (uniform && to + lowest < model->ranges.size()) return;
        DropEntries(*model, from + lowest, to + lowest - 1, smaller);
      });
  // The tail that the model could not read as entries. Pairs stay pairs.
  const size_t step = oracle::linetable::HasLocations(request.python) ? 1 : 2;
  add(model->damage ? request.table.size() / step : 0,
      [=](size_t from, size_t to, Request& smaller) {
        const size_t size = smaller.table.size();
        if (to == size / step) smaller.table.resize(size - (to - from) * step);
      });
  add(1, [](size_t, size_t, Request& smaller) { smaller.first_line = 1; });
  add(1, [=](size_t, size_t, Request& smaller) {
    if (smaller.offsets[0] > 0)
      MoveToRangeStart(*model, CodeUnit(smaller.python), smaller.offsets[0]);
  });
  return ways;
}

}  // namespace plumbline::targets::linetable
