#include "targets/linetable/kit/user_decoder.h"

#include <cstdlib>

#include "support/error.h"
#include "support/format.h"
#include "targets/linetable/c_function.h"

#pragma weak plumbline_subject_conventions

namespace plumbline::targets::linetable {

const Conventions& UserConventions() {
  static const Conventions conventions = [] {
    std::string options;
    if (plumbline_subject_conventions != nullptr)
      options = plumbline_subject_conventions();
    if (const char* more = std::getenv("PLUMBLINE_CONVENTIONS"))
      options.append(" ").append(more);
    try {
      return ParseConventions(options);
    } catch (const InputError& error) {
      PrintNote(Format("plumbline: {}", error.what()));
      std::_Exit(2);
    }
  }();
  return conventions;
}

std::vector<Answer> AskUserDecoder(const Request& request) {
  const std::set<int>& versions = UserConventions().versions;
  if (!versions.empty() && !versions.contains(request.python)) {
    return std::vector<Answer>(request.offsets.size(), {Answer::kUnsupported});
  }
  std::vector<Answer> answers = AskFunction(
      plumbline_subject_lookup_line, request, UserConventions().nul_terminated);
  // As over the protocol, a decoder need not tell the two kinds of none apart.
  for (Answer& answer : answers) {
    if (answer.is_none()) answer.kind = Answer::kNone;
  }
  return answers;
}

}  // namespace plumbline::targets::linetable
