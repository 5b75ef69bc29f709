// Makes a user's plumbline_subject_lookup_line a differential fuzz target.
#include <cstdlib>
#include <map>
#include <set>

#include "support/format.h"
#include "targets/engine/afl_warm_up.h"
#include "targets/engine/subject.h"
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
  const std::string entries = Format(",{},", listed == nullptr ? "" : listed);
  FaultSet faults = 0;
  for (const KnownFault& known : KnownFaults()) {
    if (known.shows == KnownFault::kInAnswers &&
        Contains(entries, Format(",{} {},", PythonName(python), known.id)))
      faults |= known.fault | DeclaredFaults(UserConventions());
  }
  return faults;
}

struct Version {
  FaultSet faults;  ///< Those that it is known to have.
  bool rests;
  bool damage_rests;
};

struct Plan {
  std::map<int, Version> versions;
  /// If every version rests, all are fuzzed, but only with what a running
  /// interpreter would ask: the commonest crashes need something else.
  bool ordinary = true;
};

Plan MakePlan() {
  ReadCausesToPassOver();
  Plan plan;
  for (const int python : FindSupportedVersions()) {
    const std::string name = PythonName(python);
    plan.versions[python] = {ListedFaults(python), IsPassedOver(name),
                             IsPassedOver(name + " damaged")};
    plan.ordinary = plan.ordinary && plan.versions[python].rests;
  }
  return plan;
}

// Drops the offsets that are not to be asked. False if the input is left out.
bool Narrow(const Plan& plan, FuzzInput& input) {
  Request& request = input.request;
  const auto found = plan.versions.find(request.python);
  if (found == plan.versions.end() ||
      request.table.size() > UserConventions().max_table_size ||
      (found->second.rests && !plan.ordinary) ||
      (input.model.damage && (found->second.damage_rests || plan.ordinary))) {
    return false;
  }
  DropWaivedOffsets(request, input.model, UserConventions());
  if (!plan.ordinary) return true;
  std::erase_if(request.offsets, [&](int32_t offset) {
    return offset < 0 || input.model.Find(offset) == nullptr;
  });
  return !request.table.empty();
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
  static const Plan plan = MakePlan();
  static const bool replaying = std::getenv(kReplayVariable) != nullptr;
  FuzzInput input = ReadKitInput({data, size});
  if (!Narrow(plan, input)) {
    if (replaying) PrintNote(kUncheckedMarker);
    // libFuzzer gives up if its first inputs reach none of the user's code.
    AskPlainly(plan.versions.begin()->first);
    return 0;
  }
  if (const Verdict finding = CheckUserDecoder(
          input, plan.versions.at(input.request.python).faults)) {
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
