#include "support/error.h"
#include "targets/linetable/planted/faulty_decoder.h"

namespace plumbline::targets::linetable {
namespace {

constexpr auto kAsHabit = KnownFault::kAsHabit;
constexpr auto kToSanitizer = KnownFault::kToSanitizer;

// Where two fit a decoder equally well, the earlier is named.
constexpr KnownFault kKnownFaults[] = {
    {kPreviousLine, "previous_line",
     "an instruction with no line gets the previous line", 312, kAsHabit},
    {kColumnsFromOne, "columns_from_1", "columns count from 1", 312, kAsHabit},
    {kLastLinePastEnd, "last_line_past_end",
     "an offset past the table's end gets the last line", 310, kAsHabit},
    {kInclusiveRangeEnd, "inclusive_range_end",
     "range end is inclusive: an entry's first instruction gets the previous "
     "entry's line",
     312},
    {kNoLineKeepsAddress, "no_line_keeps_address",
     "no-line range does not advance the address", 310},
    {kSignedLineDelta, "signed_line_delta", "line delta read as signed", 207},
    {kUnsignedLineDelta, "unsigned_line_delta", "line delta read as unsigned",
     309},
    {kSignedAddressDelta, "signed_address_delta",
     "address delta read as a signed char", 309},
    {kNoLineSetsMinusOne, "no_line_sets_minus_1",
     "no-line entry overwrites the running line with -1", 312},
    {kNoLineSetsZero, "no_line_sets_0",
     "no-line entry overwrites the running line with 0", 312},
    {kNoLineResetsLine, "no_line_resets_line",
     "no-line entry resets the running line to the first line", 312},
    {kNoLineAsDelta, "no_line_as_delta",
     "the no-line mark, -128, is added to the line", 310},
    {kVarintSignIgnored, "varint_sign_ignored",
     "a negative line delta is taken as positive", 312},
    {kZigzagSign, "zigzag_sign",
     "a negative line delta is one too low, as in protobuf's zigzag", 312},
    {kLengthFromZero, "length_from_0",
     "an entry's length lacks the 1 that its first byte leaves out", 312},
    {kHalfTable, "half_table", "only half the table is scanned", 310},
    {kUnitsAsBytes, "units_as_bytes",
     "code units compared with bytes: the offset is halved", 310},
    {kBytesAsUnits, "bytes_as_units",
     "code units compared with bytes: the offset is doubled", 312},
    {kOffsetSteppedBack, "offset_stepped_back",
     "offset stepped back one unit at the call site", 313},
    {kOffsetSteppedOn, "offset_stepped_on",
     "offset stepped on one unit at the call site", 312},
    {kZeroWidthSkipped, "zero_width_skipped", "zero-width pair skipped", 310},
    {kZeroDeltaSkipped, "zero_delta_skipped",
     "pair with a zero line delta skipped", 309},
    {kEmptyGivesZero, "empty_table_gives_0", "empty table gives line 0", 309},
    {kStaleEndLine, "stale_end_line",
     "stale end line: only the long form updates it", 312},
    {kUnsignedOffset, "unsigned_offset", "negative offset read as unsigned",
     309},
    {kSizeCap, "size_cap", "valid table refused for its size", 314},
    {kCutTableGivesLine, "cut_table_gives_line",
     "cut table silently gives a line", 312},
    {kVarintOverread, "varint_overread", "varint runs off the table", 312,
     kToSanitizer},
    {kScanToNul, "scan_to_nul", "scan runs to a NUL after the table", 312,
     kToSanitizer},
    {kOddLengthOverread, "odd_length_overread",
     "half a pair is read as a whole one", 310, kToSanitizer},
    {kShiftOverflow, "shift_overflow", "a long varint overflows its shift", 312,
     kToSanitizer},
    {kAdditionOverflow, "addition_overflow", "adding a line delta overflows",
     312, kToSanitizer},
};

}  // namespace

std::span<const KnownFault> KnownFaults() { return kKnownFaults; }

const KnownFault& FindKnownFault(std::string_view id) {
  std::vector<std::string> ids;
  for (const KnownFault& known : kKnownFaults) {
    if (known.id == id) return known;
    ids.emplace_back(known.id);
  }
  FailUnknown("planted bug", id, ids);
}

}  // namespace plumbline::targets::linetable
