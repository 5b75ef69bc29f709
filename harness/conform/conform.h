// Checks the implementation that another program serves.
#ifndef HARNESS_CONFORM_CONFORM_H_
#define HARNESS_CONFORM_CONFORM_H_

#include <memory>
#include <string>
#include <vector>

#include "harness/report/report.h"
#include "targets/engine/protocol.h"

namespace plumbline::harness {

/// Register one to give a subject's protocol questions from real runtimes,
/// which targets/ cannot run.
struct FullerProtocol {
  std::string subject;
  std::function<std::shared_ptr<targets::Protocol>()> make;
};

/// Throws an InputError that lists the subjects that have one.
std::shared_ptr<targets::Protocol> MakeProtocol(const std::string& subject);

struct ConformOptions {
  std::vector<std::string> adapter;
  uint64_t seed = 1;
  double timeout = 2;  ///< For one reply.
};

Report Conform(const targets::Protocol& protocol,
               const ConformOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_CONFORM_H_
