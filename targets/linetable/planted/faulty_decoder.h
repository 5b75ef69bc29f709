// A decoder that is right until it is given faults: those seen in real
// profilers. Each is a planted bug, and `conform` compares a user's answers
// with theirs to name a cause.
#ifndef TARGETS_LINETABLE_PLANTED_FAULTY_DECODER_H_
#define TARGETS_LINETABLE_PLANTED_FAULTY_DECODER_H_

#include "targets/engine/subject.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

enum Fault : FaultSet {
  kInclusiveRangeEnd = 1U << 0,
  kNoLineKeepsAddress = 1U << 1,
  kSignedLineDelta = 1U << 2,
  kUnsignedLineDelta = 1U << 3,
  kSignedAddressDelta = 1U << 4,
  kNoLineSetsMinusOne = 1U << 5,
  kNoLineSetsZero = 1U << 6,
  kHalfTable = 1U << 7,
  kUnitsAsBytes = 1U << 8,
  kOffsetSteppedBack = 1U << 9,
  kZeroWidthSkipped = 1U << 10,
  kZeroDeltaSkipped = 1U << 11,
  kEmptyGivesZero = 1U << 12,
  kUnsignedOffset = 1U << 13,
  kStaleEndLine = 1U << 14,
  kSizeCap = 1U << 15,
  kCutTableGivesLine = 1U << 16,
  kVarintOverread = 1U << 17,
  kScanToNul = 1U << 18,
  kOddLengthOverread = 1U << 19,
  kShiftOverflow = 1U << 20,
  kAdditionOverflow = 1U << 21,
  kPreviousLine = 1U << 22,
  kColumnsFromOne = 1U << 23,
  kBytesAsUnits = 1U << 24,
  kLastLinePastEnd = 1U << 25,
  kOffsetSteppedOn = 1U << 26,
  kNoLineResetsLine = 1U << 27,
  kNoLineAsDelta = 1U << 28,
  kVarintSignIgnored = 1U << 29,
  kZigzagSign = 1U << 30,
  kLengthFromZero = 1U << 31,
};

const std::vector<PlantedBug>& PlantedBugs();
const std::vector<PlantedBug>& Habits();
FaultSet FaultsIn(const Planting& planted);

Implementation FaultyDecoder(FaultSet faults);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_PLANTED_FAULTY_DECODER_H_
