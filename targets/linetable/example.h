// Shows a wrong answer to a maintainer.
#ifndef TARGETS_LINETABLE_EXAMPLE_H_
#define TARGETS_LINETABLE_EXAMPLE_H_

#include "targets/linetable/fuzz_input.h"
#include "targets/linetable/recorded.h"

namespace plumbline::targets::linetable {

/// The table. With a `reply` to its first offset, also what was got and wanted;
/// and with an `origin`, the Python that shows it.
std::vector<Fact> FactsOf(const FuzzInput& table,
                          std::span<const int32_t> offsets,
                          std::string_view reply, const Origin* origin);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_EXAMPLE_H_
