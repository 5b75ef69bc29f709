// Calls a user's functions, as plumbline/plumbline_kit.h declares them.
#include "targets/conformance/kit.h"

#include "targets/frames/image.h"
#include "targets/frames/suite.h"

#pragma weak plumbline_subject_interleave

namespace plumbline::targets {
namespace {

std::string Spell(std::string_view function, std::string_view file,
                  int64_t line) {
  return frames::WordOf(
      function, file,
      line == PLUMBLINE_LINE_NONE ? std::nullopt : std::optional(line));
}

int ReadMoment(const plumbline_process* process, uint64_t address, void* out,
               size_t size) {
  auto& moment = *static_cast<frames::Moment*>(process->memory);
  return moment.Read(address, {static_cast<uint8_t*>(out), size}) ? 1 : 0;
}

std::string Interleave(const plumbline_process& process,
                       const Request& request) {
  if (plumbline_subject_interleave == nullptr) return kUnsupported;
  const std::vector<std::string> names = frames::NativeOf(request);
  const std::vector<const char*> native =
      Map(names, [](const std::string& name) { return name.c_str(); });
  plumbline_reply reply = {Spell};
  const plumbline_outcome outcome =
      plumbline_subject_interleave(&process, frames::ThreadOf(request),
                                   native.data(), native.size(), &reply);
  return ReplyFor(outcome, Join(reply.words, " "));
}

}  // namespace

const char* const kThisKit = "PLUMBLINE KIT 3 FOR frames";
extern const void* const kKeptSubject = &frames::kSubject;

Solver UsersSolver(const Declared& /*declared*/) {
  return [](const Request& request) -> std::string {
    const std::optional<frames::Runtime> runtime = frames::RuntimeOf(request);
    if (!runtime) return kUnsupported;
    plumbline_process process = {runtime->python,
                                 runtime->free_threaded ? 1 : 0,
                                 runtime->address, 0, ReadMoment};
    plumbline_reply reply = {Spell};
    for (frames::Moment& moment :
         frames::ParseImage(request.files->front().bytes)) {
      process.memory = &moment;
      if (request.words[0] == "native") return Interleave(process, request);
      if (const plumbline_outcome outcome =
              plumbline_subject_walk(&process, &reply))
        return ReplyFor(outcome, "");
      reply.words.emplace_back("end");
      ++process.sample;
    }
    return Join(reply.words, " ");
  };
}

}  // namespace plumbline::targets
