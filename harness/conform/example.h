// Turns one failure of a group into what a maintainer needs to see.
#ifndef HARNESS_CONFORM_EXAMPLE_H_
#define HARNESS_CONFORM_EXAMPLE_H_

#include <optional>
#include <string>

#include "harness/conform/adapter_client.h"
#include "harness/report/report.h"

namespace plumbline::harness {

/// A wrong answer or a breakdown.
struct Specimen {
  targets::Mistake mistake;
  targets::Diagnosis diagnosis;
  std::optional<Breakdown> breakdown;

  static Specimen Of(const Breakdown& breakdown,
                     const targets::QuestionPtr& question);
};

/// Shrinks the specimen by asking the adapter again, and makes it the group's
/// example.
void WriteExample(const Specimen& specimen, AdapterClient& adapter,
                  const std::string& adapter_command, FailureGroup& group);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_EXAMPLE_H_
