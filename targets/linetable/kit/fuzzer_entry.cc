// Makes a user's plumbline_subject_lookup_line a differential fuzz target.
#include <cstdlib>
#include <set>

#include "support/format.h"
#include "targets/engine/afl_warm_up.h"
#include "targets/linetable/check.h"
#include "targets/linetable/fuzz_input.h"
#include "targets/linetable/kit/user_decoder.h"
#include "targets/linetable/pythons.h"

namespace plumbline::targets::linetable {
namespace {

Answer AskPlainly(int python) {
  const Bytes table = python >= 311 ? Bytes{0x80, 0} : Bytes{2, 1};
  return AskUserDecoder({python, 1, table, {0}})[0];
}

// Asked once, so that a decoder cannot dodge one table by calling it
// unsupported.
std::set<int> FindSupportedVersions() {
  if (!UserConventions().versions.empty()) return UserConventions().versions;
  std::set<int> versions;
  for (const int python : kPythons) {
    if (AskPlainly(python).kind != Answer::kUnsupported) {
      versions.insert(python);
    }
  }
  if (versions.empty()) {
    PrintNote(
        "plumbline: the decoder supports no version, so nothing can be "
        "checked");
    std::_Exit(2);
  }
  return versions;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (IsAflWarmUp({data, size})) return 0;
  static const std::set<int> versions = FindSupportedVersions();
  const Conventions& conventions = UserConventions();
  FuzzInput input = ReadKitInput({data, size});
  Request& request = input.request;
  if (!versions.contains(request.python) ||
      request.table.size() > conventions.max_table_size) {
    // libFuzzer gives up if its first inputs reach none of the user's code.
    AskPlainly(*versions.begin());
    return 0;
  }
  DropWaivedOffsets(request, input.model, conventions);
  if (const Verdict finding =
          Check(request, input.model, AskUserDecoder, conventions)) {
    PrintFinding(*finding);
    std::abort();
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return MutateForLibFuzzer(kKitLayout, {data, max_size}, size, seed);
}

}  // namespace plumbline::targets::linetable
