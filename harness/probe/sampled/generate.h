// Makes a call graph, and writes it from a language's templates, which are in
// languages/LANGUAGE/program.txt. docs/contributing.md has their
// form.
#ifndef HARNESS_PROBE_SAMPLED_GENERATE_H_
#define HARNESS_PROBE_SAMPLED_GENERATE_H_

#include "harness/probe/sampled/program.h"

namespace plumbline::harness::sampled {

std::vector<std::string> Languages();

enum class Size : uint8_t {
  kWhole,
  kNarrow,    ///< One function in each layer.
  kSmallest,  ///< That, and no layer of plain calls.
};

/// With only those constructs, unless there are none.
Program Generate(const std::string& language, uint64_t seed,
                 const std::vector<std::string>& constructs = {},
                 Size size = Size::kWhole);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_GENERATE_H_
