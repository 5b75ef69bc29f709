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

struct Example {
  std::vector<Fact> facts;
  std::string option;  ///< That would accept it, if any.
};

/// Shrinks the specimen by asking the adapter again. If it has files, they are
/// left in a temporary folder, which the example names.
Example MakeExample(const Specimen& specimen, AdapterClient& adapter,
                    const std::string& adapter_command,
                    const targets::Subject& subject);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_EXAMPLE_H_
