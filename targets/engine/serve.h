// The adapter's side of the protocol.
#ifndef TARGETS_ENGINE_SERVE_H_
#define TARGETS_ENGINE_SERVE_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline::targets {

/// The whole reply to a request of a subject or version that is not handled.
inline constexpr const char* kUnsupported = "unsupported";

struct Served {
  std::string reply;
  std::string complaint;  ///< Set if the request breaks the protocol.
};
using Server = std::function<Served(std::string_view request)>;

/// Answers each line of standard input by the first server that supports it.
/// Returns the exit status, which is 2 after any complaint.
int ServeAdapter(const std::vector<Server>& servers);

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_SERVE_H_
