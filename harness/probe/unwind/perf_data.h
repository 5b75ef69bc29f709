// Writes samples as `perf record --call-graph dwarf` would.
#ifndef HARNESS_PROBE_UNWIND_PERF_DATA_H_
#define HARNESS_PROBE_UNWIND_PERF_DATA_H_

#include "oracles/unwind/tables.h"

namespace plumbline::harness {

class PerfData {
 public:
  explicit PerfData(const std::vector<oracle::unwind::Mapping>& mappings);

  /// The first is at 1 second, the next at 2. The format has no red zone.
  void Add(const oracle::unwind::Sample& sample);

  [[nodiscard]] std::string File() const;

 private:
  void AddRecord(uint32_t type, const std::vector<uint64_t>& words,
                 std::string rest, uint16_t flags = 0);

  std::string records_;
  uint64_t time_ = 0;
};

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_UNWIND_PERF_DATA_H_
