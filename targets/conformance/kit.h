// What a subject's kit.cc gives the kit's fuzzer and adapter.
#ifndef TARGETS_CONFORMANCE_KIT_H_
#define TARGETS_CONFORMANCE_KIT_H_

#include "plumbline/plumbline_kit.h"
#include "targets/conformance/suite.h"

/// What a user's function has handed over.
struct plumbline_reply {
  /// Each subject has its own way to write a frame.
  std::function<std::string(std::string_view function, std::string_view file,
                            int64_t line)>
      spell;
  std::vector<std::string> words;
  std::string profile{plumbline::targets::kOkWithFile};
};

namespace plumbline::targets {

/// kKitMark and the subject's name, as one literal.
extern const char* const kThisKit;

/// The user's functions.
Solver UsersSolver(const Declared& declared);

/// Optional, where text would cost more than the code under test: asks and
/// judges with none. If it does not pass, the input is asked as usual.
__attribute__((weak)) bool PassesDirectly(
    ByteView input, const Declared& declared,
    const std::function<bool(const std::string& variant)>& is_asked);

inline const Subject& KitSubject() {
  return FindSubject(kThisKit + kKitMark.size());
}

/// From plumbline_subject_conventions and $PLUMBLINE_CONVENTIONS.
std::string UsersConventions();

/// Those, parsed. Exits with status 2 if they are wrong.
const Declared& UsersDeclared();

/// Makes the user's functions an adapter, and returns its exit status.
int ServeUsersCode();

inline plumbline_bytes BytesOf(const ExactCopy& copy) {
  return {copy.view().data(), copy.view().size()};
}

/// `done` is the reply, unless the function refused.
inline std::string ReplyFor(plumbline_outcome outcome, std::string done) {
  if (outcome == PLUMBLINE_DONE) return done;
  return outcome == PLUMBLINE_NOT_HANDLED ? kUnsupported : kError;
}

}  // namespace plumbline::targets

#endif  // TARGETS_CONFORMANCE_KIT_H_
