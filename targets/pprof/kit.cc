// Calls a user's functions, as plumbline/plumbline_kit.h declares them.
#include "targets/conformance/kit.h"

#include <list>

#include "targets/pprof/suite.h"

namespace plumbline::targets {

const char* const kThisKit = "PLUMBLINE KIT 3 FOR pprof";
extern const void* const kKeptSubject = &pprof::kSubject;

Solver UsersSolver(const Declared& /*declared*/) {
  return [](const Request& request) {
    std::list<ExactCopy> copies;
    std::vector<plumbline_bytes> files;
    for (const File& file : *request.files) {
      if (file.name.starts_with("in-"))
        files.push_back(BytesOf(copies.emplace_back(AsBytes(file.bytes))));
    }
    plumbline_reply reply;
    const plumbline_outcome outcome =
        plumbline_subject_merge(files.data(), files.size(), &reply);
    return ReplyFor(outcome, reply.profile);
  };
}

}  // namespace plumbline::targets
