// Makes a user's plumbline_subject_lookup_line a differential fuzz target.
#include <cstdlib>
#include <map>
#include <set>

#include "support/format.h"
#include "targets/engine/afl_warm_up.h"
#include "targets/linetable/blame.h"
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

FaultSet ListedFaults(int python) {
  const char* listed = std::getenv(kKnownFaultsVariable);
  const std::string lines = Format("\n{}\n", listed == nullptr ? "" : listed);
  FaultSet faults = 0;
  for (const KnownFault& known : KnownFaults()) {
    if (known.shows == KnownFault::kInAnswers &&
        Contains(lines, Format("\n{} {}\n", PythonName(python), known.id)))
      faults |= known.fault | DeclaredFaults(UserConventions());
  }
  return faults;
}

// The versions to fuzz, each with the faults that it is known to have.
std::map<int, FaultSet> ChooseVersions() {
  ReadCausesToPassOver();
  std::map<int, FaultSet> supported;
  for (const int python : FindSupportedVersions())
    supported[python] = ListedFaults(python);
  std::map<int, FaultSet> chosen = supported;
  std::erase_if(chosen, [](const auto& version) {
    return IsPassedOver(PythonName(version.first));
  });
  return chosen.empty() ? supported : chosen;
}

// The check, on each wrong answer whose cause is not passed over.
Verdict CheckUserDecoder(const FuzzInput& input, FaultSet faults) {
  const Conventions& conventions = UserConventions();
  const Request& request = input.request;
  for (const Mismatch& mismatch :
       Judge(request, input.model, AskUserDecoder(request), conventions)) {
    if (mismatch.problem == Problem::kLinePastDamage && !conventions.strict)
      continue;
    const KnownFault* known =
        Blame(faults, conventions, request, input.model, mismatch);
    const std::string cause(
        known != nullptr ? known->summary : Describe(mismatch.problem).summary);
    if (IsPassedOver(PythonName(request.python) + " " + cause)) continue;
    Request one = request;
    one.offsets = {mismatch.offset};
    const auto again = [&](const Request&) {
      return std::vector{mismatch.got};
    };
    if (const Verdict finding = Check(one, input.model, again, conventions))
      return Finding{cause, finding->detail};
  }
  return std::nullopt;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (IsAflWarmUp({data, size})) return 0;
  static const std::map<int, FaultSet> versions = ChooseVersions();
  const Conventions& conventions = UserConventions();
  FuzzInput input = ReadKitInput({data, size});
  Request& request = input.request;
  if (!versions.contains(request.python) ||
      request.table.size() > conventions.max_table_size) {
    // libFuzzer gives up if its first inputs reach none of the user's code.
    AskPlainly(versions.begin()->first);
    return 0;
  }
  DropWaivedOffsets(request, input.model, conventions);
  if (const Verdict finding =
          CheckUserDecoder(input, versions.at(request.python))) {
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
