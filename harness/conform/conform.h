// Checks the line-table decoder that another program serves.
#ifndef HARNESS_CONFORM_CONFORM_H_
#define HARNESS_CONFORM_CONFORM_H_

#include <string>
#include <vector>

#include "harness/report/report.h"
#include "harness/runtime/pythons.h"
#include "targets/linetable/conventions.h"

namespace plumbline::harness {

struct ConformOptions {
  std::vector<std::string> adapter;
  targets::linetable::Conventions conventions;
  std::vector<Python>
      pythons;  ///< Their standard libraries are asked about too.
  uint64_t seed = 1;
  double timeout = 2;  ///< For one reply.
};

Report Conform(const ConformOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_CONFORM_H_
