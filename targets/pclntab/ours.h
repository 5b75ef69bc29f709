// Our decoder, as the check sees it.
#ifndef TARGETS_PCLNTAB_OURS_H_
#define TARGETS_PCLNTAB_OURS_H_

#include "targets/pclntab/check.h"

namespace plumbline::targets::pclntab {

// Each is an Implementation.
Lookup OpenWithOurs(ByteView file);
Lookup OpenWithOurIndex(ByteView file);

/// The check, on the plain lookup, the index, the C API and the Symbolizer.
Verdict CheckOurs(ByteView file, const Answers& wanted, Laws laws = {});

}  // namespace plumbline::targets::pclntab

#endif  // TARGETS_PCLNTAB_OURS_H_
