// Turns one failure of a group into what a maintainer needs to see.
#ifndef HARNESS_CONFORM_EXAMPLE_H_
#define HARNESS_CONFORM_EXAMPLE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/conform/diagnosis.h"
#include "harness/report/report.h"

namespace plumbline::harness {

/// A wrong answer or a breakdown.
struct Specimen {
  Question question;
  std::optional<targets::linetable::Mismatch> mismatch;
  std::optional<Breakdown> breakdown;
  std::shared_ptr<const Diagnosis> diagnosis;
};

/// Whether the first would make a better example: a wrong line, from source,
/// small.
bool Clearer(const Question& question,
             const targets::linetable::Mismatch* mismatch,
             const Specimen& than);

/// Shrinks the specimen by asking the adapter again, and fills in the group's
/// example. For a size cap, it finds the cap and names the option.
void WriteExample(const Specimen& specimen, AdapterClient& adapter,
                  const std::string& adapter_command,
                  const targets::linetable::Conventions& conventions,
                  FailureGroup& group);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_EXAMPLE_H_
