// For RapidCheck properties: they draw choices, and call the subject's check.
#ifndef TARGETS_ENGINE_PROPERTY_H_
#define TARGETS_ENGINE_PROPERTY_H_

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>

#include "support/text.h"
#include "targets/engine/finding.h"

namespace plumbline::targets {

/// Bytes over their whole range. RapidCheck's own stay small in early cases.
inline Bytes DrawBytes() {
  return *rc::gen::container<Bytes>(
      rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint8_t>()));
}

/// "ok", or the finding.
inline std::string Said(const Verdict& verdict) {
  return verdict ? verdict->cause + ": " + verdict->detail : "ok";
}

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_PROPERTY_H_
