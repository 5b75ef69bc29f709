// What both ends of a kit have.
#include "targets/conformance/kit.h"

#include <cstdlib>

#include "support/error.h"
#include "support/format.h"
#include "support/tally.h"
#include "targets/conformance/serve.h"
#include "targets/fuzzing/hang_sampler.h"

#pragma weak plumbline_subject_conventions

namespace plumbline::targets {

std::string UsersConventions() {
  const char* more = std::getenv("PLUMBLINE_CONVENTIONS");
  return ReplaceAll(Format("{} {}",
                           plumbline_subject_conventions != nullptr
                               ? plumbline_subject_conventions()
                               : "",
                           more != nullptr ? more : ""),
                    "\n", " ");
}

const Declared& UsersDeclared() try {
  static const Declared declared =
      KitSubject().suite->ParseDeclared(UsersConventions());
  return declared;
} catch (const InputError& error) {
  PrintNote(Format("plumbline: {}", error.what()));
  std::_Exit(kCouldNotRun);
}

int ServeUsersCode() try {
  SampleIfItHangs();
  return ServeAdapter({{*KitSubject().suite, UsersSolver(UsersDeclared())}},
                      UsersConventions());
} catch (const InputError& error) {
  PrintNote(error.what());
  return kCouldNotRun;
}

}  // namespace plumbline::targets

using plumbline::AsText;

void plumbline_reply_frame(plumbline_reply* reply, plumbline_bytes function,
                           plumbline_bytes file, int64_t line) {
  reply->words.push_back(reply->spell(AsText({function.data, function.size}),
                                      AsText({file.data, file.size}), line));
}

void plumbline_reply_profile(plumbline_reply* reply, plumbline_bytes profile) {
  reply->profile += AsText({profile.data, profile.size});
}

void plumbline_reply_thread(plumbline_reply* reply, uint64_t id) {
  reply->words.push_back(plumbline::Format("thread={}", id));
}

void plumbline_reply_cut(plumbline_reply* reply) {
  reply->words.emplace_back("cut");
}

void plumbline_reply_more(plumbline_reply* reply) {
  reply->words.emplace_back("more");
}

void plumbline_reply_native(plumbline_reply* reply, size_t index) {
  reply->words.push_back(std::to_string(index));
}
