// Writes line tables in each format.
#include <algorithm>
#include <cstdlib>

#include "oracles/linetable/generator.h"

namespace plumbline::oracle::linetable {
namespace {

class Writer {
 public:
  void Byte(int64_t value) { bytes.push_back(static_cast<uint8_t>(value)); }
  void Pair(int64_t first, int64_t second) {
    Byte(first);
    Byte(second);
  }
  void Head(int64_t code, int64_t units) { Byte(128 + code * 8 + units - 1); }
  void Varint(int64_t value) {
    for (; value >= 64; value /= 64) Byte(64 + value % 64);
    Byte(value);
  }
  void SignedVarint(int64_t value) {
    Varint(2 * std::abs(value) + (value < 0 ? 1 : 0));
  }

  std::vector<uint8_t> bytes;
};

void WriteLnotab(int python, int64_t line, std::span<const Run> runs,
                 Writer& out) {
  const int64_t most = HasWordcode(python) ? 127 : 255;
  int64_t width = 0;
  for (const Run& run : runs) {
    int64_t delta = run.place->line - line;
    for (; width > 255; width -= 255) out.Pair(255, 0);
    while (width != 0 || delta != 0) {
      const int64_t step = std::clamp<int64_t>(delta, -128, most);
      out.Pair(width, step);
      width = 0;
      delta -= step;
    }
    width = run.width;
    line = run.place->line;
  }
}

void WriteRanges(int64_t line, std::span<const Run> runs, Writer& out) {
  for (const Run& run : runs) {
    int64_t delta = run.place ? run.place->line - line : 0;
    line += delta;
    for (; delta > 127; delta -= 127) out.Pair(0, 127);
    for (; delta < -127; delta += 127) out.Pair(0, -127);
    for (int64_t width = run.width; width > 0; width -= 254) {
      out.Pair(std::min<int64_t>(width, 254), run.place ? delta : -128);
      delta = 0;
    }
  }
}

void WriteLocation(const Run& run, int64_t delta, int64_t units, Writer& out) {
  const Place& place = *run.place;
  const int64_t column = place.column.value_or(-1);
  const int64_t end_column = place.end_column.value_or(-1);
  const int64_t span = end_column - column;
  const bool compact = !run.long_form && place.end_line == place.line;
  const bool has_columns = compact && column >= 0 && end_column >= 0;
  if (has_columns && delta == 0 && column < 80 && span >= 0 && span < 16) {
    out.Head(column / 8, units);
    out.Byte(column % 8 * 16 + span);
  } else if (has_columns && delta >= 0 && delta < 3 && column < 128 &&
             end_column < 128) {
    out.Head(10 + delta, units);
    out.Pair(column, end_column);
  } else if (compact && column < 0 && end_column < 0) {
    out.Head(13, units);
    out.SignedVarint(delta);
  } else {
    out.Head(14, units);
    out.SignedVarint(delta);
    out.Varint(*place.end_line - place.line);
    out.Varint(column + 1);
    out.Varint(end_column + 1);
  }
}

void WriteLocations(int64_t line, std::span<const Run> runs, Writer& out) {
  for (const Run& run : runs) {
    for (int64_t left = run.width / 2; left > 0; left -= 8) {
      const int64_t units = std::min<int64_t>(left, 8);
      if (run.place) {
        WriteLocation(run, run.place->line - line, units, out);
        line = run.place->line;
      } else {
        out.Head(15, units);
      }
    }
  }
}

}  // namespace

std::vector<uint8_t> Encode(int python, int64_t first_line,
                            std::span<const Run> runs) {
  Writer out;
  if (HasLocations(python)) {
    WriteLocations(first_line, runs, out);
  } else if (HasLnotab(python)) {
    WriteLnotab(python, first_line, runs, out);
  } else {
    WriteRanges(first_line, runs, out);
  }
  return std::move(out.bytes);
}

}  // namespace plumbline::oracle::linetable
