// Makes a user's function a differential fuzz target.
#include <algorithm>
#include <cstdlib>
#include <map>

#include "support/error.h"
#include "support/format.h"
#include "targets/engine/afl_warm_up.h"
#include "targets/engine/kit.h"

#pragma weak plumbline_subject_conventions

namespace plumbline::targets {
namespace {

[[noreturn]] void Stop(std::string_view reason) {
  PrintNote(Format("plumbline: {}", reason));
  std::_Exit(2);
}

std::string FromEnvironment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

class Kit {
 public:
  Kit() {
    ReadCausesToPassOver();
    const std::string options = FromEnvironment("PLUMBLINE_CONVENTIONS") + " " +
                                (plumbline_subject_conventions != nullptr
                                     ? plumbline_subject_conventions()
                                     : "");
    for (const std::string_view option : Split(options, " \t\n")) {
      if (std::none_of(
              course_.conventions.begin(), course_.conventions.end(),
              [&](const Convention& each) { return each.option == option; })) {
        Stop(
            Format("'{}' is not a convention; see `plumbline conform --subject "
                   "{} --help`",
                   Excerpt(option), subject_.name));
      }
      declared_.emplace(option);
    }
    FindSupportedVariants();
  }

  void Check(ByteView input) {
    bool checked = false;
    for (const Exercise& exercise : course_.exercises(*target.decode(input))) {
      if (!IsAsked(exercise)) continue;
      checked = true;
      const std::string reply = solve_(exercise.task);
      const Verdict finding = Judge(exercise, reply);
      if (!finding ||
          IsPassedOver(Format("{} {}", exercise.variant, finding->cause)))
        continue;
      PrintFinding(*finding);
      std::abort();
    }
    if (checked) return;
    if (replaying_) PrintNote(kUncheckedMarker);
    // libFuzzer gives up if its first inputs reach none of the user's code.
    solve_(plain_.begin()->second);
  }

  const Target& target = *FindTarget(KitSubject().kit_target).target;

 private:
  // Asked once, so that it cannot dodge one input by calling it unsupported.
  void FindSupportedVariants() {
    std::set<std::string> tried;
    oracle::Random random(1);
    for (size_t i = 0; i < 1000 && tried.size() < course_.variants.size();
         ++i) {
      for (const Exercise& each :
           course_.exercises(*target.decode(random.Bytes(i / 20)))) {
        if (each.topic.id == kValid.id && tried.insert(each.variant).second &&
            solve_(each.task) != kUnsupported)
          plain_[each.variant] = each.task;
      }
    }
    if (plain_.empty())
      Stop("the function supports no version, so nothing can be checked");
  }

  [[nodiscard]] bool IsAsked(const Exercise& exercise) const {
    // If all rest, valid input goes on: the commonest crashes need something
    // else.
    const bool all_rest =
        std::all_of(plain_.begin(), plain_.end(),
                    [](const auto& each) { return IsPassedOver(each.first); });
    const bool rests = exercise.topic.id == kValid.id
                           ? !all_rest && IsPassedOver(exercise.variant)
                           : IsPassedOver(exercise.variant);
    return plain_.contains(exercise.variant) && !rests &&
           !course_.Waives(declared_, exercise.topic);
  }

  // A fault that it is known to have is named as `conform` names it.
  [[nodiscard]] Verdict Judge(const Exercise& exercise,
                              const std::string& reply) const try {
    const Verdict finding = exercise.judge(reply, declared_);
    if (!finding) return std::nullopt;
    for (const PlantedBug& bug : subject_.planted) {
      if (Contains(known_faults_,
                   Format(",{} {},", exercise.variant, bug.name)) &&
          MeaningOf(exercise, course_.solver({bug.name})(exercise.task)) ==
              MeaningOf(exercise, reply)) {
        return Finding{bug.fault, finding->detail};
      }
    }
    return Finding{SymptomOf(exercise, *finding), finding->detail};
  } catch (const InputError& error) {
    return Finding{Format("bad reply on {}", exercise.topic.id), error.what()};
  }

  const Subject& subject_ = KitSubject();
  const Course& course_ = *subject_.course;
  Solver solve_ = UsersSolver();
  Declared declared_;
  std::map<std::string, Task> plain_;  // For each variant that it supports.
  bool replaying_ = std::getenv(kReplayVariable) != nullptr;
  std::string known_faults_ = "," + FromEnvironment(kKnownFaultsVariable) + ",";
};

Kit& TheKit() {
  static Kit kit;
  return kit;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (!IsAflWarmUp({data, size})) TheKit().Check({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return MutateForLibFuzzer(TheKit().target.records, {data, max_size}, size,
                            seed);
}

}  // namespace plumbline::targets
