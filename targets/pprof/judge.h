// The one comparison of a profile with the model's.
#ifndef TARGETS_PPROF_JUDGE_H_
#define TARGETS_PPROF_JUDGE_H_

#include "oracles/pprof/model.h"
#include "targets/engine/finding.h"

namespace plumbline::targets::pprof {

namespace model = ::plumbline::oracle::pprof;

/// What must agree. Each takes in those before it.
enum class Depth : uint8_t {
  kSamples,  ///< By their meaning, whatever their ids and order.
  kLoadAddresses,
  kHeader,
  kRecords,  ///< Every one, in order, as our library promises.
};

/// A finding's cause says what differs.
Verdict Judge(const model::Profile& got, const model::Profile& wanted,
              Depth depth = Depth::kRecords);
Verdict JudgeFile(std::string_view file, const model::Profile& wanted,
                  Depth depth = Depth::kRecords, bool columns = true);

/// Returns whether it had any.
bool EraseColumns(model::Profile& profile);

/// Equal for files that are wrong in the same way. `wanted` may be null.
std::string MeaningOf(std::string_view file, const model::Profile* wanted);

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_JUDGE_H_
