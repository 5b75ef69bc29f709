#include "harness/probe/unwind/perf_data.h"

#include <linux/perf_event.h>

namespace plumbline::harness {
namespace {

constexpr uint64_t kSecond = 1'000'000'000;
// One process, with one thread.
constexpr uint64_t kIds = uint64_t{4242} << 32 | 4242;
// DWARF's numbers for the registers of the mask, in perf's order.
constexpr uint64_t kRegisterMask = 0xff01ff;
constexpr std::array kSampledRegisters = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                          8, 9, 10, 11, 12, 13, 14, 15};

template <typename T>
std::string Raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()),
          values.size() * sizeof(T)};
}

}  // namespace

// Without the mappings of data, perf gives only the leaf.
PerfData::PerfData(const std::vector<oracle::unwind::Mapping>& mappings) {
  AddRecord(PERF_RECORD_COMM, {kIds}, std::string("program") + '\0');
  for (const oracle::unwind::Mapping& each : mappings) {
    AddRecord(PERF_RECORD_MMAP,
              {kIds, each.start, each.end - each.start, each.offset},
              each.path + '\0', each.is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA);
  }
}

void PerfData::AddRecord(uint32_t type, const std::vector<uint64_t>& words,
                         std::string rest, uint16_t flags) {
  rest.resize((rest.size() + 7) / 8 * 8);
  rest = Raw(words) + rest;
  if (type != PERF_RECORD_SAMPLE) rest += Raw<uint64_t>({kIds, time_});
  records_ += Raw<perf_event_header>(
      {{type, static_cast<uint16_t>(PERF_RECORD_MISC_USER | flags),
        static_cast<uint16_t>(sizeof(perf_event_header) + rest.size())}});
  records_ += rest;
}

void PerfData::Add(const oracle::unwind::Sample& sample) {
  const std::string stack(sample.stack.begin() + oracle::unwind::kRedZone,
                          sample.stack.end());
  // The kernel's own call chain is empty.
  std::vector<uint64_t> words = {sample.registers[oracle::unwind::kRip].value(),
                                 kIds,
                                 time_ += kSecond,
                                 kSecond,
                                 0,
                                 PERF_SAMPLE_REGS_ABI_64};
  for (const int number : kSampledRegisters)
    words.push_back(sample.registers[number].value());
  words.push_back(stack.size());
  AddRecord(PERF_RECORD_SAMPLE, words, stack + Raw<uint64_t>({stack.size()}));
}

std::string PerfData::File() const {
  perf_event_attr event = {.type = PERF_TYPE_SOFTWARE, .size = sizeof event};
  event.sample_period = kSecond;
  event.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                      PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
                      PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  event.sample_id_all = event.exclude_callchain_user = event.mmap_data = 1;
  event.sample_regs_user = kRegisterMask;
  event.sample_stack_user = UINT16_MAX / 8 * 8;
  const std::string events =
      Raw<perf_event_attr>({event}) + Raw<uint64_t>({0, 0});
  constexpr uint64_t kHeader = 104;
  std::string header =
      "PERFILE2" +
      Raw<uint64_t>({kHeader, events.size(), kHeader, events.size(),
                     kHeader + events.size(), records_.size()});
  header.resize(kHeader);
  return header + events + records_;
}

}  // namespace plumbline::harness
