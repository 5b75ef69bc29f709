// The one check for line tables: an implementation's answers against the model.
#ifndef TARGETS_LINETABLE_CHECK_H_
#define TARGETS_LINETABLE_CHECK_H_

#include <vector>

#include "plumbline/linetable.h"
#include "targets/engine/finding.h"
#include "targets/engine/laws.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

/// The ways in which a decoder may differ from CPython on purpose.
struct Conventions {
  bool previous_line = false;
  bool columns_from_one = false;
  bool trusts_tables = false;
  /// For our own decoder, which may take none of the protocol's liberties.
  bool exact = false;
};

std::span<const Symptom> Symptoms();

/// The model's answer, in full detail.
Answer Truth(const Request& request, const Model& model, int32_t offset);

/// Whether the running line is negative at `offset`, or was before it.
bool FollowsNegativeLine(const Model& model, int32_t offset);

/// Compares one answer with the model's.
Verdict Judge(const Request& request, const Model& model, int32_t offset,
              const Answer& got, const Conventions& conventions);

/// Asks, and gives the first wrong answer whose cause is not passed over.
Verdict Check(const Request& request, const Model& model,
              const Implementation& implementation,
              const Conventions& conventions);

/// Where decoders go wrong: both ends of about `ranges` of the ranges, the end
/// of the table and beyond, and a negative offset. Multiples of `step`.
std::vector<int32_t> TellingOffsets(const Model& model, int step,
                                    size_t ranges);

/// A command that shows the table.
std::string ExplainCommand(const Request& request, int32_t offset);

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

#endif  // TARGETS_LINETABLE_CHECK_H_
