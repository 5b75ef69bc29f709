// Calls a user's functions, as plumbline/plumbline_kit.h declares them.
#include "targets/engine/kit.h"

#include "support/format.h"
#include "targets/pclntab/course.h"

namespace plumbline::targets {

const char* const kThisKit = "PLUMBLINE KIT FOR pclntab";
extern const void* const kKeptSubject = &pclntab::kSubject;

Solver UsersSolver() {
  return [](const Task& task) {
    plumbline_reply reply = {
        [](std::string_view function, std::string_view file, int64_t line) {
          return Format("{}\t{}\t{}", function, file, line);
        }};
    const plumbline_outcome outcome =
        plumbline_subject_symbolize(ExactBytes(task.files->front().bytes).get(),
                                    pclntab::AddressOf(task), &reply);
    // A damaged file may have a name with a line's end in it.
    return ReplyFor(outcome,
                    reply.words.empty()
                        ? "none"
                        : ReplaceAll(Join(reply.words, "\t"), "\n", " "));
  };
}

}  // namespace plumbline::targets
