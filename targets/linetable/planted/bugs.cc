#include "targets/linetable/planted/faulty_decoder.h"

namespace plumbline::targets::linetable {
namespace {

constexpr const char* k27 = "linetable_py27_structured";
constexpr const char* k36 = "linetable_py36_structured";
constexpr const char* k310 = "linetable_py310_structured";
constexpr const char* k311 = "linetable_py311_structured";

}  // namespace

const std::vector<PlantedBug>& Habits() {
  static const std::vector<PlantedBug> habits = {
      {"previous_line", "an instruction with no line gets the previous line",
       k311, kPreviousLine},
      {"columns_from_1", "columns count from 1", k311, kColumnsFromOne},
      {"last_line_past_end",
       "an offset past the table's end gets the last line", k310,
       kLastLinePastEnd}};
  return habits;
}

// Where two fit a decoder equally well, the earlier is named.
const std::vector<PlantedBug>& PlantedBugs() {
  static const std::vector<PlantedBug> bugs = {
      {"inclusive_range_end",
       "range end is inclusive: an entry's first instruction gets the previous "
       "entry's line",
       k311, kInclusiveRangeEnd},
      {"no_line_keeps_address", "no-line range does not advance the address",
       k310, kNoLineKeepsAddress},
      {"signed_line_delta", "line delta read as signed", k27, kSignedLineDelta},
      {"unsigned_line_delta", "line delta read as unsigned", k36,
       kUnsignedLineDelta},
      {"signed_address_delta", "address delta read as a signed char", k36,
       kSignedAddressDelta},
      {"no_line_sets_minus_1",
       "no-line entry overwrites the running line with -1", k311,
       kNoLineSetsMinusOne},
      {"no_line_sets_0", "no-line entry overwrites the running line with 0",
       k311, kNoLineSetsZero},
      {"no_line_resets_line",
       "no-line entry resets the running line to the first line", k311,
       kNoLineResetsLine},
      {"no_line_as_delta", "the no-line mark, -128, is added to the line", k310,
       kNoLineAsDelta},
      {"varint_sign_ignored", "a negative line delta is taken as positive",
       k311, kVarintSignIgnored},
      {"zigzag_sign",
       "a negative line delta is one too low, as in protobuf's zigzag", k311,
       kZigzagSign},
      {"length_from_0",
       "an entry's length lacks the 1 that its first byte leaves out", k311,
       kLengthFromZero},
      {"half_table", "only half the table is scanned", k310, kHalfTable},
      {"units_as_bytes", "code units compared with bytes: the offset is halved",
       k310, kUnitsAsBytes},
      {"bytes_as_units",
       "code units compared with bytes: the offset is doubled", k311,
       kBytesAsUnits},
      {"offset_stepped_back", "offset stepped back one unit at the call site",
       k311, kOffsetSteppedBack},
      {"offset_stepped_on", "offset stepped on one unit at the call site", k311,
       kOffsetSteppedOn},
      {"zero_width_skipped", "zero-width pair skipped", k310,
       kZeroWidthSkipped},
      {"zero_delta_skipped", "pair with a zero line delta skipped", k36,
       kZeroDeltaSkipped},
      {"empty_table_gives_0", "empty table gives line 0", k36, kEmptyGivesZero},
      {"stale_end_line", "stale end line: only the long form updates it", k311,
       kStaleEndLine},
      {"unsigned_offset", "negative offset read as unsigned", k36,
       kUnsignedOffset},
      {"size_cap", "valid table refused for its size", k311, kSizeCap},
      {"cut_table_gives_line", "cut table silently gives a line", k311,
       kCutTableGivesLine},
      {"varint_overread", "varint runs off the table", k311, kVarintOverread,
       true},
      {"scan_to_nul", "scan runs to a NUL after the table", k311, kScanToNul,
       true},
      {"odd_length_overread", "half a pair is read as a whole one", k310,
       kOddLengthOverread, true},
      {"shift_overflow", "a long varint overflows its shift", k311,
       kShiftOverflow, true},
      {"addition_overflow", "adding a line delta overflows", k311,
       kAdditionOverflow, true}};
  return bugs;
}

FaultSet FaultsIn(const Planting& planted) {
  return targets::FaultsIn<Fault>(PlantedBugs(), planted) |
         targets::FaultsIn<Fault>(Habits(), planted);
}

}  // namespace plumbline::targets::linetable
