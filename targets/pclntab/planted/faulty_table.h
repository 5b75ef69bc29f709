// A decoder of the usual kind, which looks for a magic number and trusts what
// it finds. It is right on generated files until it is given a fault.
#ifndef TARGETS_PCLNTAB_PLANTED_FAULTY_TABLE_H_
#define TARGETS_PCLNTAB_PLANTED_FAULTY_TABLE_H_

#include "targets/engine/subject.h"
#include "targets/pclntab/check.h"

namespace plumbline::targets::pclntab {

enum Fault : FaultSet {
  kNoInlinedFrames = 1U << 0,
  kTextSectionStart = 1U << 1,
  kZeroTextStart = 1U << 2,
  kRelocationsIgnored = 1U << 3,
  kDecoyTable = 1U << 4,
  kFirstStepOfZero = 1U << 5,
  kQuantumIgnored = 1U << 6,
  kFuncdataZeroIsNone = 1U << 7,
  kPaddingMissed = 1U << 8,
  kFixedWrapperId = 1U << 9,
  kMarkNotSteppedBack = 1U << 10,
  kInclusivePcEnd = 1U << 11,
  kUnitOffsetIgnored = 1U << 12,
  kZigzagIgnored = 1U << 13,
  kOneByteVarint = 1U << 14,
  kEntryExcluded = 1U << 15,
  kOneInlineLevel = 1U << 16,
  kParentAtLeafLine = 1U << 17,
  kLastFunctionEndless = 1U << 18,
};

const std::vector<PlantedBug>& PlantedBugs();

Implementation FaultyTable(FaultSet faults);

}  // namespace plumbline::targets::pclntab

#endif  // TARGETS_PCLNTAB_PLANTED_FAULTY_TABLE_H_
