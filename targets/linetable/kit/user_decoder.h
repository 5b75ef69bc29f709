// The decoder that a user links with the kit.
#ifndef TARGETS_LINETABLE_KIT_USER_DECODER_H_
#define TARGETS_LINETABLE_KIT_USER_DECODER_H_

#include "targets/linetable/conventions.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

/// From plumbline_subject_conventions and $PLUMBLINE_CONVENTIONS. Exits with
/// status 2 if they are wrong.
const Conventions& UserConventions();

std::vector<Answer> AskUserDecoder(const Request& request);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_KIT_USER_DECODER_H_
