// The adapter's side of the protocol.
#ifndef TARGETS_CONFORMANCE_SERVE_H_
#define TARGETS_CONFORMANCE_SERVE_H_

#include "targets/conformance/suite.h"

namespace plumbline::targets {

/// Set in the environment, it makes a kit's fuzzer an adapter.
inline constexpr const char* kServeVariable = "PLUMBLINE_SERVE";
/// Asks a kit for the options that its user declared.
inline constexpr const char* kConventionsRequest = "conventions";

struct Server {
  const Suite& suite;
  Solver solver;
};

/// Answers each line of standard input by the first server that supports it. It
/// reads the files that a request names, and writes the one that it asks for.
/// Returns the exit status, which is 2 if a request broke the protocol.
int ServeAdapter(const std::vector<Server>& servers,
                 const std::string& conventions = kUnsupported);

}  // namespace plumbline::targets

#endif  // TARGETS_CONFORMANCE_SERVE_H_
