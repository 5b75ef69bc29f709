// Our decoder, as the check sees it.
#ifndef TARGETS_LINETABLE_OURS_H_
#define TARGETS_LINETABLE_OURS_H_

#include "plumbline/linetable.h"
#include "targets/engine/laws.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

/// `python` must be a version that we know.
plumbline::linetable::Table TableOf(const Request& request, ByteView bytes);

/// Answers with Lookup: positions from 3.11, lines before.
std::vector<Answer> AskLookup(const Request& request);
/// The same answers from one pass of EntryReader, so that many offsets into a
/// large table take time in proportion to the request.
std::vector<Answer> AskEntries(const Request& request);
/// Whichever of the two suits the request's size.
std::vector<Answer> AskInBulk(const Request& request);
/// Answers with plumbline_lookup_line.
std::vector<Answer> AskCLine(const Request& request);

/// Checks every way to ask our decoder, exactly, against the model.
Verdict CheckOurs(const Request& request, const Model& model, Laws laws = {});

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_OURS_H_
