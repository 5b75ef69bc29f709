// The one check for re-compression: the model, and the three laws.
#ifndef TARGETS_INLINING_CHECK_H_
#define TARGETS_INLINING_CHECK_H_

#include <functional>
#include <string>
#include <vector>

#include "oracles/inlining/model.h"
#include "targets/engine/laws.h"

namespace plumbline::targets::inlining {

using oracle::inlining::Input;
using oracle::inlining::Location;
using oracle::inlining::Profile;
using oracle::inlining::Stack;
using oracle::inlining::Symbols;

/// Compresses the stacks, in the order given, into a new profile.
using Implementation =
    std::function<Profile(const Symbols&, const std::vector<Stack>&)>;

/// The one comparison with the model's profile. A finding's cause says what
/// differs. It is defined in judge.cc.
Verdict Judge(const Profile& got, const Profile& wanted,
              const Symbols& symbols);

/// The model, and the laws of order, idempotence and conservation.
Verdict Check(const Input& input, const Implementation& compress,
              Laws laws = {});

/// A stack that one profile has and the other lacks, or counts differently.
std::string DescribeDifference(const Profile& got, const Profile& wanted);

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_CHECK_H_
