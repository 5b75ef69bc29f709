// Makes a user's function a differential fuzz target.
#include <algorithm>
#include <cstdlib>

#include "oracles/choices.h"
#include "support/error.h"
#include "support/format.h"
#include "support/tally.h"
#include "targets/conformance/diagnosis.h"
#include "targets/conformance/kit.h"
#include "targets/conformance/serve.h"
#include "targets/engine/subject.h"
#include "targets/fuzzing/hang_sampler.h"
#include "targets/fuzzing/record_mutator.h"

namespace plumbline::targets {
namespace {

// libFuzzer gives up if its first inputs reach none of the user's code.
__attribute__((used, section("__libfuzzer_extra_counters")))
uint8_t any_input[8];

class Kit {
 public:
  Kit() {
    ReadCausesToPassOver();
    const std::vector<std::string> required = suite_.Required(declared_);
    for (const std::string& name :
         required.empty() ? suite_.variants : required) {
      variants_[name] = {.supported = !required.empty(),
                         .rests = IsPassedOver(name),
                         .damage_rests = IsPassedOver(name + " damaged")};
      any_rests_ |= variants_[name].rests || variants_[name].damage_rests;
    }
    const char* listed = std::getenv(kKnownFaultsVariable);
    for (std::string_view entry : Split(listed == nullptr ? "" : listed, ",")) {
      const auto variant = variants_.find(TakeWord(entry, " "));
      if (variant != variants_.end()) variant->second.bugs.emplace(Trim(entry));
    }
  }

  void Check(ByteView input) {
    any_input[0] = 1;
    const auto is_asked = [&](const std::string& name) {
      return variants_.contains(name);
    };
    if (PassesDirectly != nullptr && !any_rests_ &&
        PassesDirectly(input, declared_, is_asked))
      return;
    for (const Question& question : suite_.questions(*target.decode(input))) {
      const auto variant = variants_.find(question.variant);
      if (variant == variants_.end() || !IsAsked(question, variant->second))
        continue;
      const std::string reply = solve_(question.request);
      if (reply != kUnsupported) variant->second.supported = true;
      if (!variant->second.supported && !IsSupported(question.variant))
        continue;
      Judge(question, reply, variant->second.bugs);
    }
  }

  const Target& target = *FindTarget(KitSubject().kit_target).target;

 private:
  struct Variant {
    bool supported;
    bool rests;
    bool damage_rests;
    Planting bugs;  // Those that it is known to have.
  };

  // By a plain question, so that it cannot dodge one input as unsupported.
  bool IsSupported(const std::string& name) {
    oracle::Random random(1);
    for (size_t i = 0;; ++i) {
      for (const Question& each :
           suite_.questions(*target.decode(random.Bytes(i / 20)))) {
        if (each.variant != name || each.topic.id != kValid.id) continue;
        if (solve_(each.request) != kUnsupported)
          return variants_[name].supported = true;
        variants_.erase(name);
        if (!variants_.empty()) return false;
        PrintNote(
            "plumbline: it supports no version, so nothing can be checked");
        std::_Exit(kCouldNotRun);
      }
    }
  }

  [[nodiscard]] bool IsAsked(const Question& question,
                             const Variant& variant) const {
    if (suite_.Waives(declared_, question)) return false;
    if (!variant.rests)
      return !(question.topic.damaged && variant.damage_rests);
    // With no other to fuzz, valid input goes on: the commonest crashes need
    // something else.
    return question.topic.id == kValid.id &&
           std::none_of(variants_.begin(), variants_.end(),
                        [](const auto& each) {
                          return each.second.supported && !each.second.rests;
                        });
  }

  static void Report(const Question& question, const Finding& finding) {
    if (IsPassedOver(question.variant + " " + finding.cause)) return;
    PrintFinding(finding);
    std::abort();
  }

  // A bug that it is known to have is named as `conform` names it.
  void Judge(const Question& question, const std::string& reply,
             const Planting& bugs) try {
    if (!question.judge(reply, declared_)) return;
    const std::vector<std::string_view> answers = question.AnswersIn(reply);
    for (size_t i = 0; i < answers.size(); ++i) {
      const Given given(question.Alone(i), answers[i], declared_);
      if (!given.finding) continue;
      const PlantedBug* bug = twins_.Culprit(bugs, given);
      Report(question,
             {bug != nullptr ? bug->fault
                             : suite_.SymptomOf(question, *given.finding),
              given.finding->detail});
    }
  } catch (const InputError& error) {
    Report(question,
           {Format("bad reply on {}", question.topic.id), error.what()});
  }

  const Suite& suite_ = *KitSubject().suite;
  const Declared& declared_ = UsersDeclared();
  Solver solve_ = UsersSolver(declared_);
  Twins twins_{KitSubject(), declared_};
  std::map<std::string, Variant, std::less<>> variants_;
  bool any_rests_ = false;
};

Kit& TheKit() {
  if (static const bool serves = std::getenv(kServeVariable) != nullptr; serves)
    std::_Exit(ServeUsersCode());
  static Kit kit;
  return kit;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  SampleIfItHangs();
  Kit& kit = TheKit();
  if (!IsAflWarmUp({data, size})) kit.Check({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return MutateForLibFuzzer(TheKit().target.records, {data, max_size}, size,
                            seed);
}

}  // namespace plumbline::targets
