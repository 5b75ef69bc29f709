#ifndef TARGETS_LINETABLE_SUITE_H_
#define TARGETS_LINETABLE_SUITE_H_

#include "targets/conformance/suite.h"
#include "targets/linetable/fuzz_input.h"
#include "targets/linetable/recorded.h"

namespace plumbline::targets::linetable {

inline constexpr const char* kNulTerminated = "--nul-terminated";

std::vector<Convention> AllConventions();

/// Whether it would answer the next function's questions rightly.
bool Passes(FuzzInput table, const Implementation& decoder,
            const Declared& declared);

/// One for each kind of offset in a TableCase.
std::vector<Question> QuestionsAbout(const Case& input);

/// The table. With a `reply` to its first offset, also what was got and wanted;
/// and with an `origin`, the Python that shows it.
std::vector<Fact> FactsOf(const FuzzInput& table,
                          std::span<const int32_t> offsets,
                          std::string_view reply, const Origin* origin);

extern const Registered<Subject> kSubject;

/// "PYTHON FIRST_LINE TABLE OFFSET...", and one answer per offset.
Suite MakeSuite();

/// With the offsets at which decoders go wrong, beside its own.
CasePtr Widened(Request request,
                std::shared_ptr<const Origin> origin = nullptr);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_SUITE_H_
