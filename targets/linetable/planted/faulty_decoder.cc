#include "targets/linetable/planted/faulty_decoder.h"

#include "targets/linetable/c_function.h"

namespace plumbline::targets::linetable {
namespace {

constexpr size_t kPlantedSizeCap = 4096;

bool Fits(int64_t value) { return value >= INT32_MIN && value <= INT32_MAX; }

/// One lookup, by a raw pointer as real decoders do it.
class Scan {
 public:
  Scan(FaultSet faults, const Request& request, ByteView table, int64_t offset)
      : faults_(faults),
        request_(request),
        next_(table.data()),
        end_(table.data() + table.size()),
        offset_(offset),
        line_(request.first_line),
        end_line_(request.first_line) {}

  Answer Pairs() {
    const bool lnotab = oracle::linetable::HasLnotab(request_.python);
    const ptrdiff_t size = end_ - next_;
    if (size % 2 != 0 && !Has(kOddLengthOverread)) {
      if (!Has(kCutTableGivesLine)) return {Answer::kError};
      --end_;
    }
    const uint8_t* stop = Has(kHalfTable) ? next_ + size / 2 : end_;
    for (; next_ < stop; next_ += 2) {
      const bool no_line = !lnotab && next_[1] == 0x80 && !Has(kNoLineAsDelta);
      const int width =
          Has(kSignedAddressDelta) ? static_cast<int8_t>(next_[0]) : next_[0];
      const int delta = no_line ? 0 : LineDelta(next_[1]);
      if ((Has(kZeroWidthSkipped) && width == 0) ||
          (Has(kZeroDeltaSkipped) && next_[1] == 0)) {
        continue;
      }
      const bool covers = Advance(width, no_line);
      if (lnotab && covers) return Answer::Line(line_);
      if (!AddToLine(delta)) return {Answer::kError};
      if (covers) return no_line ? NoLine() : Answer::Line(line_);
    }
    if (lnotab || Has(kLastLinePastEnd)) return Answer::Line(line_);
    return Has(kHalfTable) ? Answer::Line(request_.first_line)
                           : Answer{Answer::kNone};
  }

  Answer Locations() {
    const uint8_t* stop = Has(kHalfTable) ? next_ + (end_ - next_) / 2 : end_;
    while (Has(kScanToNul) ? *next_ != 0 : next_ < stop) {
      const int head = *next_++;
      const int code = head >> 3 & 15;
      const Place place = ReadPlace(code);
      if (cut_ && Has(kCutTableGivesLine)) return Answer::Line(line_);
      if (head < 0x80 || cut_ || malformed_) return {Answer::kError};
      if (Advance(2 * (head % 8 + (Has(kLengthFromZero) ? 0 : 1)),
                  code == 15)) {
        return code == 15 ? NoLine() : Answer{Answer::kPosition, place};
      }
    }
    if (next_ < stop) return {Answer::kError};
    return Has(kLastLinePastEnd) ? Answer::Line(line_) : Answer{Answer::kNone};
  }

 private:
  [[nodiscard]] bool Has(Fault fault) const { return (faults_ & fault) != 0; }

  [[nodiscard]] int LineDelta(uint8_t byte) const {
    const bool is_signed = oracle::linetable::HasWordcode(request_.python)
                               ? !Has(kUnsignedLineDelta)
                               : Has(kSignedLineDelta);
    return is_signed ? static_cast<int8_t>(byte) : byte;
  }

  // Returns whether the entry covers the offset.
  bool Advance(int width, bool no_line) {
    if (no_line && Has(kNoLineSetsMinusOne)) line_ = -1;
    if (no_line && Has(kNoLineSetsZero)) line_ = 0;
    if (no_line && Has(kNoLineResetsLine)) line_ = request_.first_line;
    if (no_line && Has(kNoLineKeepsAddress)) return false;
    address_ += width;
    return Has(kInclusiveRangeEnd) ? address_ >= offset_ : address_ > offset_;
  }

  bool AddToLine(int64_t delta) {
    line_ = Has(kAdditionOverflow)
                ? static_cast<int32_t>(line_) + static_cast<int32_t>(delta)
                : line_ + delta;
    return Fits(line_);
  }

  [[nodiscard]] Answer NoLine() const {
    return Has(kPreviousLine) ? Answer::Line(line_) : Answer{Answer::kNone};
  }

  int Byte(bool checked = true) {
    cut_ = cut_ || (checked && next_ >= end_);
    if (cut_) return 0;
    malformed_ = malformed_ || *next_ >= 0x80;
    return *next_++ & 0x7f;
  }

  int64_t Varint() {
    int64_t value = 0;
    for (int shift = 0; shift <= 30 || Has(kShiftOverflow); shift += 6) {
      const int64_t byte = Byte(!Has(kVarintOverread) || shift == 0);
      value |= Has(kShiftOverflow) ? static_cast<uint32_t>(byte & 63) << shift
                                   : (byte & 63) << shift;
      if (byte < 64 && value <= UINT32_MAX) return value;
    }
    malformed_ = true;
    return 0;
  }

  std::optional<int64_t> Column(int64_t column) {
    malformed_ = malformed_ || !Fits(column);
    if (column < 0) return std::nullopt;
    return column + (Has(kColumnsFromOne) ? 1 : 0);
  }

  Place ReadPlace(int code) {
    int64_t delta = 0;
    int64_t span = 0;
    int64_t column = -1;
    int64_t end_column = -1;
    if (code < 10) {
      const int columns = Byte();
      column = code * 8 + columns / 16;
      end_column = column + columns % 16;
    } else if (code < 13) {
      delta = code - 10;
      column = Byte();
      end_column = Byte();
    } else if (code < 15) {
      delta = Varint();
      delta = delta % 2 == 0 || Has(kVarintSignIgnored)
                  ? delta / 2
                  : -(delta / 2) - (Has(kZigzagSign) ? 1 : 0);
    }
    if (code == 14) {
      span = Varint();
      column = Varint() - 1;
      end_column = Varint() - 1;
    }
    if (!AddToLine(delta) || !Fits(line_ + span)) malformed_ = true;
    if (code == 14 || !Has(kStaleEndLine)) end_line_ = line_ + span;
    return {line_, end_line_, Column(column), Column(end_column)};
  }

  FaultSet faults_;
  const Request& request_;
  const uint8_t* next_;
  const uint8_t* end_;
  int64_t offset_;
  int64_t address_ = 0;
  int64_t line_;
  int64_t end_line_;
  bool cut_ = false;
  bool malformed_ = false;
};

Answer FaultyLookup(FaultSet faults, const Request& request, ByteView table,
                    int32_t offset) {
  const auto has = [&](Fault fault) { return (faults & fault) != 0; };
  int64_t asked = offset;
  if (has(kUnsignedOffset)) asked = static_cast<uint32_t>(offset);
  if (has(kOffsetSteppedBack))
    asked -= oracle::linetable::CodeUnit(request.python);
  if (has(kOffsetSteppedOn))
    asked += oracle::linetable::CodeUnit(request.python);
  if (asked < 0) return Answer::Line(request.first_line);
  if (has(kUnitsAsBytes)) asked /= 2;
  if (has(kBytesAsUnits)) asked *= 2;
  if (has(kEmptyGivesZero) && table.empty()) return Answer::Line(0);
  if (has(kSizeCap) && table.size() > kPlantedSizeCap) return {Answer::kError};
  Scan scan(faults, request, table, asked);
  return oracle::linetable::HasLocations(request.python) ? scan.Locations()
                                                         : scan.Pairs();
}

}  // namespace

Implementation FaultyDecoder(FaultSet faults) {
  return [faults](const Request& request) {
    return AskEach(request, [&](ByteView table, int32_t offset) {
      return FaultyLookup(faults, request, table, offset);
    });
  };
}

}  // namespace plumbline::targets::linetable
