#include "oracles/linetable/model.h"

#include <algorithm>
#include <array>

namespace plumbline::oracle::linetable {
namespace {

using Table = std::span<const uint8_t>;
using Ranges = std::vector<Range>;

bool Overflows(int64_t value) { return value != static_cast<int32_t>(value); }

int64_t AsSigned(uint8_t byte) { return byte < 128 ? byte : byte - 256; }

// Each pair says: this many bytes on, the line changes by this much.
std::optional<Damage> ReadLnotab(int python, Table table, int64_t line,
                                 Ranges& ranges) {
  ranges.push_back({0, kEndless, Place{line}, line});
  int64_t address = 0;
  for (size_t at = 0; at < table.size(); at += 2) {
    address += table[at];
    line += HasWordcode(python) ? AsSigned(table[at + 1]) : table[at + 1];
    if (!Overflows(address)) ranges.back().end = address;
    if (Overflows(address) || Overflows(line)) return Damage{"overflow", at};
    ranges.push_back({address, kEndless, Place{line}, line, at, 2});
  }
  return std::nullopt;
}

// Each pair says: the line changes by this much, for this many bytes.
std::optional<Damage> ReadRanges(Table table, int64_t line, Ranges& ranges) {
  int64_t address = 0;
  for (size_t at = 0; at < table.size(); at += 2) {
    const int64_t delta = AsSigned(table[at + 1]);
    Range range{address, address + table[at], std::nullopt, line, at, 2};
    if (delta != -128) {
      range.running_line = line += delta;
      range.place = Place{line};
    }
    address = range.end;
    if (Overflows(address) || Overflows(line)) return Damage{"overflow", at};
    ranges.push_back(range);
  }
  return std::nullopt;
}

/// The numbers that follow a head, and how many bytes they take.
struct Operands {
  std::array<int64_t, 4> values{};
  size_t size = 0;
  std::optional<Damage> damage;
};

Operands ReadOperands(Table table, size_t head, int code) {
  const bool varints = code == 13 || code == 14;
  const size_t count = code == 15             ? 0
                       : code == 14           ? 4
                       : code < 10 || varints ? 1
                                              : 2;
  Operands operands;
  for (size_t i = 0; i < count; ++i) {
    int64_t weight = 1;
    for (size_t length = 1;; ++length, weight *= 64) {
      const size_t at = head + ++operands.size;
      if (at >= table.size()) return {{}, 0, Damage{"truncated", head}};
      if (table[at] >= 128) return {{}, 0, Damage{"bad_payload", at}};
      const bool more = varints && table[at] >= 64;
      operands.values[i] += (more ? table[at] - 64 : table[at]) * weight;
      if (operands.values[i] > UINT32_MAX || (more && length == 6)) {
        return {{}, 0, Damage{"varint_too_long", at}};
      }
      if (!more) break;
    }
  }
  return operands;
}

std::optional<Place> PlaceOf(int code, const std::array<int64_t, 4>& values,
                             int64_t line) {
  if (code == 15) return std::nullopt;
  if (code < 10) {
    const int64_t column = code * 8 + values[0] / 16;
    return Place{line, line, column, column + values[0] % 16};
  }
  if (code < 13) {
    line += code - 10;
    return Place{line, line, values[0], values[1]};
  }
  line += values[0] % 2 == 0 ? values[0] / 2 : -(values[0] / 2);
  // The no-columns form reads as a long one whose other numbers are 0.
  Place place{line, line + values[1]};
  if (values[2] != 0) place.column = values[2] - 1;
  if (values[3] != 0) place.end_column = values[3] - 1;
  return place;
}

bool Overflows(const Place& place) {
  return Overflows(place.line) || Overflows(place.end_line.value_or(0)) ||
         Overflows(place.column.value_or(0)) ||
         Overflows(place.end_column.value_or(0));
}

std::optional<Damage> ReadLocations(Table table, int64_t line, Ranges& ranges) {
  int64_t address = 0;
  for (size_t at = 0; at < table.size();) {
    if (table[at] < 128) return Damage{"bad_head", at};
    const int code = (table[at] - 128) / 8;
    const int64_t units = table[at] % 8 + 1;
    const Operands operands = ReadOperands(table, at, code);
    if (operands.damage) return operands.damage;

    const std::optional<Place> place = PlaceOf(code, operands.values, line);
    const int64_t end = address + 2 * units;
    if (Overflows(end) || (place && Overflows(*place)))
      return Damage{"overflow", at};
    if (place) line = place->line;
    ranges.push_back({address, end, place, line, at, 1 + operands.size});
    address = end;
    at += 1 + operands.size;
  }
  return std::nullopt;
}

}  // namespace

const Range* Model::Find(int64_t offset) const {
  const auto found = std::partition_point(
      ranges.begin(), ranges.end(),
      [&](const Range& range) { return range.end <= offset; });
  return found == ranges.end() ? nullptr : &*found;
}

Model ReadTable(int python, Table table, int64_t first_line) {
  if (!HasLocations(python) && table.size() % 2 != 0)
    return {{}, Damage{"odd_length", table.size() - 1}};
  Ranges ranges;
  // Under a sanitizer, growing a vector costs more than reading the table.
  ranges.reserve(table.size() / 2 + 1);
  const std::optional<Damage> damage =
      HasLocations(python) ? ReadLocations(table, first_line, ranges)
      : HasLnotab(python)  ? ReadLnotab(python, table, first_line, ranges)
                           : ReadRanges(table, first_line, ranges);
  return {std::move(ranges), damage};
}

}  // namespace plumbline::oracle::linetable
