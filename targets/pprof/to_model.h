#ifndef TARGETS_PPROF_TO_MODEL_H_
#define TARGETS_PPROF_TO_MODEL_H_

#include "oracles/pprof/model.h"
#include "plumbline/pprof.h"

namespace plumbline::targets::pprof {

namespace model = ::plumbline::oracle::pprof;

/// Throws std::out_of_range if an index is.
model::Profile ToModel(const ::plumbline::pprof::Profile& profile);

/// The model does not tell one fault in the encoding from another.
model::Fault ToModel(const ::plumbline::pprof::Error& error);

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_TO_MODEL_H_
