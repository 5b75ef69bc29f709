// Calls a user's functions, as plumbline/plumbline_kit.h declares them.
#include "targets/conformance/kit.h"

#include <utility>

#include "support/format.h"
#include "targets/pclntab/suite.h"

namespace plumbline::targets {

const char* const kThisKit = "PLUMBLINE KIT 3 FOR pclntab";
extern const void* const kKeptSubject = &pclntab::kSubject;

Solver UsersSolver(const Declared& /*declared*/) {
  return [files = Files(),
          copy = std::shared_ptr<ExactCopy>()](const Request& request) mutable {
    if (std::exchange(files, request.files) != request.files)
      copy = std::make_shared<ExactCopy>(AsBytes(files->front().bytes));
    plumbline_reply reply = {
        [](std::string_view function, std::string_view file, int64_t line) {
          return Format("{}\t{}\t{}", function, file, line);
        }};
    const plumbline_outcome outcome = plumbline_subject_symbolize(
        BytesOf(*copy), pclntab::AddressOf(request), &reply);
    // A damaged file may have a name with a line's end in it.
    return ReplyFor(outcome,
                    reply.words.empty()
                        ? "none"
                        : ReplaceAll(Join(reply.words, "\t"), "\n", " "));
  };
}

}  // namespace plumbline::targets
