// A decoder of the usual kind, which looks for a magic number and trusts what
// it finds. It is right on generated files until it is given a fault.
#ifndef TARGETS_PCLNTAB_PLANTED_FAULTY_TABLE_H_
#define TARGETS_PCLNTAB_PLANTED_FAULTY_TABLE_H_

#include <span>

#include "targets/pclntab/check.h"

namespace plumbline::targets::pclntab {

enum class Fault : uint8_t {
  kNone,
  kNoInlinedFrames,
  kTextSectionStart,
  kZeroTextStart,
  kRelocationsIgnored,
  kDecoyTable,
  kFirstStepOfZero,
  kQuantumIgnored,
  kFuncdataZeroIsNone,
  kPaddingMissed,
  kFixedWrapperId,
  kMarkNotSteppedBack,
};

struct KnownFault {
  Fault fault;
  const char* id;
  const char* summary;
};
std::span<const KnownFault> KnownFaults();

Implementation FaultyTable(Fault fault);

}  // namespace plumbline::targets::pclntab

#endif  // TARGETS_PCLNTAB_PLANTED_FAULTY_TABLE_H_
