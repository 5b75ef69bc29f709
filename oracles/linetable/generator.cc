#include "oracles/linetable/generator.h"

#include <algorithm>

namespace plumbline::oracle::linetable {
namespace {

// Enough to pass the 4 and 8 KiB caps that real decoders have had.
constexpr size_t kPaddingRuns = 4200;

int64_t ChooseWidth(int python, Choices& record) {
  const int64_t value = record.Byte();
  // Mostly short; sometimes past what one entry, a signed byte or a byte holds.
  const int64_t units = value < 160   ? 1 + value % 8
                        : value < 208 ? value - 151
                                      : 60 + (value - 208) * 5;
  return HasWordcode(python) ? 2 * units : 2 * units - value % 2;
}

int64_t ChooseDelta(int python, Scale scale, Choices& record) {
  const size_t kind = record.Below(16);
  const int64_t value = record.Byte();
  const int64_t sign = kind % 2 == 1 && HasWordcode(python) ? -1 : 1;
  if (kind < 4) return 0;
  if (kind < 8) return 1 + value % 2;
  if (kind < 10) return sign * (value % 32);
  if (kind < 12) return sign * (126 + value % 4 + (value & 128));
  if (kind < 14 || !HasLocations(python)) return sign * value * 3;
  // The edges of each varint length.
  const int64_t shift = value % (scale == Scale::kExtreme ? 32 : 18);
  return sign * std::min<int64_t>((1LL << shift) - value / 128, INT32_MAX);
}

void ChooseColumns(Scale scale, Choices& record, Run& run) {
  Place& place = *run.place;
  const size_t kind = record.Below(16);
  const int64_t first = record.Byte();
  const int64_t second = record.Byte();
  place.end_line = place.line;
  if (kind < 7) {
    place.column = first % 80;
    place.end_column = *place.column + second % 16;
  } else if (kind < 10) {
    place.column = first % 130;
    place.end_column = *place.column + second % 64;
  } else if (kind < 13) {
    place.end_line = std::min<int64_t>(place.line + 1 + first % 70, INT32_MAX);
    place.column = first;
    place.end_column = second;
  } else if (kind == 13) {
    const int64_t most = scale == Scale::kExtreme ? 32 : 14;
    place.column = (1LL << first % most) - 1;
    place.end_column = (1LL << second % most) - 1;
  } else if (kind == 14 && scale == Scale::kExtreme) {
    if (first % 2 == 0) place.column = second;
    if (first % 3 == 0) place.end_column = second;
  }
}

std::vector<Run> ChooseRuns(int python, Scale scale, int64_t line,
                            int64_t lowest_line, Choices records) {
  std::vector<Run> runs;
  while (!records.empty()) {
    Choices record = records.Record(kRecordSize);
    const size_t kind = record.Below(16);
    Run& run = runs.emplace_back();
    run.width = ChooseWidth(python, record);
    run.long_form = kind == 13;
    if (kind >= 14 && !HasLnotab(python)) continue;
    line = std::clamp<int64_t>(line + ChooseDelta(python, scale, record),
                               lowest_line, INT32_MAX);
    run.place = Place{line};
    if (HasLocations(python)) ChooseColumns(scale, record, run);
  }
  return runs;
}

// Moves the runs to the far end of a large table.
void Pad(int python, int64_t first_line, std::vector<Run>& runs) {
  Run filler{2, Place{first_line}};
  if (HasLocations(python)) filler.place = Place{first_line, first_line, 0, 1};
  runs.insert(runs.begin(), kPaddingRuns, filler);
}

void HarmTable(int python, Choices& header, Generated& generated) {
  std::vector<uint8_t>& table = generated.table;
  const size_t kind = header.Below(8);
  const size_t at = header.Number(2) % (table.size() + 1);
  const uint8_t value = header.Byte();
  const auto place = table.begin() + static_cast<ptrdiff_t>(at);
  generated.runs.clear();
  if (kind == 7) {
    generated.first_line =
        value % 2 == 0 ? INT32_MAX - value : INT32_MIN + value;
  } else if (kind < 3 || at == table.size()) {
    table.resize(std::min(at, table.size() - (table.empty() ? 0 : 1)));
  } else if (!HasLocations(python)) {
    table.insert(place, value);
  } else if (kind == 3) {
    *place ^= 128;
  } else if (kind == 4) {
    *place = value;
  } else {
    // An entry whose varint is at, or past, the longest allowed.
    std::vector<uint8_t> entry(kind == 5 ? 6 : 7 + value % 8, 127);
    entry[0] = 128 + 13 * 8;
    entry[1] -= value / 128;
    entry.push_back(value % 6);
    const auto head = std::find_if(place, table.end(),
                                   [](uint8_t byte) { return byte >= 128; });
    table.insert(head, entry.begin(), entry.end());
  }
}

}  // namespace

int32_t ChooseFirstLine(Scale scale, Choices& choices) {
  const int32_t value = choices.Byte();
  if (value < 128) return 1;
  if (value < 224 || scale == Scale::kPlausible) return (value - 127) * 37;
  if (value < 240) return INT32_MAX - (value - 224) * (value - 224);
  if (value < 248) return INT32_MIN + (value - 240) * (value - 240);
  return 248 - value;
}

Generated Generate(int python, Scale scale, Harm harm, Choices choices) {
  Choices header = choices.Record(kHeaderSize);
  Generated generated;
  generated.first_line = ChooseFirstLine(scale, header);
  const bool may_be_negative = header.Below(8) == 7;
  const int64_t lowest_line =
      may_be_negative || generated.first_line < 1 ? INT32_MIN : 1;
  generated.runs =
      ChooseRuns(python, scale, generated.first_line, lowest_line, choices);
  if (header.Byte() == 0xa5) Pad(python, generated.first_line, generated.runs);
  generated.table = Encode(python, generated.first_line, generated.runs);
  const bool wants_harm = header.Below(4) == 3;
  if (harm == Harm::kAlways || (harm == Harm::kSometimes && wants_harm)) {
    HarmTable(python, header, generated);
  }
  return generated;
}

}  // namespace plumbline::oracle::linetable
