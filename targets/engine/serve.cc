#include "targets/engine/serve.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "support/error.h"
#include "support/format.h"
#include "support/tally.h"
#include "support/text.h"

namespace plumbline::targets {
namespace {

constexpr size_t kMaxRequestSize = size_t{64} << 20;

std::string ReadRequest(size_t number) {
  std::string line;
  for (int c = 0; (c = getchar_unlocked()) != EOF && c != '\n';) {
    if (line.size() == kMaxRequestSize) {
      throw InputError(Format("request {} is over the limit of {} MiB", number,
                              kMaxRequestSize >> 20));
    }
    line.push_back(static_cast<char>(c));
  }
  if (std::ferror(stdin) != 0) {
    throw InputError(
        Format("cannot read request {}: {}", number, std::strerror(errno)));
  }
  return line;
}

}  // namespace

int ServeAdapter(const std::vector<Server>& servers) {
  int status = kAllWell;
  for (size_t number = 1; std::feof(stdin) == 0; ++number) {
    const std::string request = ReadRequest(number);
    if (Trim(request).empty()) continue;
    Served served{kUnsupported};
    for (const Server& server : servers) {
      if (served.reply == kUnsupported) served = server(request);
    }
    if (!served.complaint.empty()) {
      PrintNote(Format("request {}: {}", number, served.complaint));
      status = kCouldNotRun;
    }
    Print(served.reply += '\n');
  }
  return status;
}

}  // namespace plumbline::targets
