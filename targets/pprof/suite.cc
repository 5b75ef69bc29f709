#include "targets/pprof/suite.h"

#include <algorithm>

#include "support/files.h"
#include "support/format.h"
#include "targets/pprof/ours.h"

namespace plumbline::targets::pprof {
namespace {

constexpr size_t kMaxSize = size_t{64} << 20;
constexpr Topic kUnlike = {
    "unlike_types", "profiles whose types differ, repeat or are missing"};
constexpr Topic kOverflow = {"overflow", "a sum that overflows"};
constexpr const char* kSamplesOnly = "--samples-only";

struct Expectation {
  std::optional<model::Profile> sum;
  std::string refusal;  // Why it may be refused. With no sum, it must be.
  Depth depth = Depth::kHeader;

  Verdict operator()(std::string_view reply, const Declared& declared) const {
    const std::optional<std::string_view> file = FileOf(reply);
    if (!file)
      return refusal.empty()
                 ? Verdict({"valid profiles refused", std::string(reply)})
                 : std::nullopt;
    if (!sum)
      return Finding{"no refusal", "got:    ok\nwanted: error, as " + refusal};
    return JudgeFile(*file, *sum,
                     declared.contains(kSamplesOnly) ? Depth::kSamples : depth);
  }
};

void AddQuestion(const std::vector<std::string>& inputs,
                 std::vector<Question>& questions) {
  Question question = {"profiles", kValid, {{"merge"}}};
  Expectation expectation;
  std::vector<File> files;
  std::vector<model::Profile> terms;
  for (const std::string& bytes : inputs) {
    files.push_back({Format("in-{:03}.pb.gz", files.size()), bytes});
    model::Decoded read = model::Decode(bytes, kMaxSize, /*lenient=*/true);
    if (!read.faults.empty()) {
      question.topic = kDamaged;
      expectation.refusal = Format("{} has a fault: {}", files.back().name,
                                   Render(read.faults.front()));
    }
    // A merger may apply that filter, or pass it on.
    if (!read.profile.drop_frames.empty()) return;
    terms.push_back(std::move(read.profile));
  }
  if (expectation.refusal.empty()) {
    std::set<std::string> names;
    for (const model::ValueType& type : terms[0].sample_types)
      names.insert(type.type);
    const bool alike =
        !names.empty() && names.size() == terms[0].sample_types.size() &&
        std::all_of(terms.begin(), terms.end(), [&](const auto& each) {
          return Compatible(each, terms[0]);
        });
    const std::optional<model::Profile> sum = model::MergeLeniently(terms);
    expectation.sum = sum;
    if (!alike) question.topic = kUnlike;
    // Nobody writes these, and mergers differ on them.
    for (const model::Profile& each : terms) {
      if (std::min({each.period, each.time_nanos, each.duration_nanos}) < 0)
        expectation.depth = Depth::kLoadAddresses;
    }
    if (!alike && !sum)
      expectation.refusal =
          "they cannot be reconciled, or their sum overflows 64 bits";
    if (sum && Misleads(terms, *sum))
      expectation.refusal = "their counts are of unlike periods";
    if (alike && !(sum && model::Merge(terms))) {
      question.topic = kOverflow;
      expectation.refusal = "a sum overflows 64 bits";
    }
  }
  question.request.files =
      std::make_shared<const std::vector<File>>(std::move(files));
  question.describe = [inputs] {
    return CaseOf({inputs, kMaxSize, true})->Describe();
  };
  question.meaning = [sum = expectation.sum](std::string_view reply) {
    const std::optional<std::string_view> file = FileOf(reply);
    return file ? MeaningOf(*file, sum ? &*sum : nullptr) : kError;
  };
  question.judge = std::move(expectation);
  questions.push_back(std::move(question));
}

std::vector<Question> QuestionsOf(const Case& profiles) {
  std::vector<std::string> files =
      static_cast<const HasProfiles&>(profiles).input().files;
  std::vector<Question> questions;
  AddQuestion(files, questions);
  // The order of the inputs must not show in their sum.
  if (files.size() > 1 && files.front() != files.back() &&
      files[0].size() < 4096)
    AddQuestion({files.rbegin(), files.rend()}, questions);
  if (files.size() == 1 && files[0].size() % 2 == 0 && files[0].size() < 4096)
    AddQuestion({Spoilt(files[0])}, questions);
  return questions;
}

std::vector<CasePtr> Cases(const Suite::Scope& scope) {
  const std::string folder = scope.root + "/corpus/pprof/profiles/";
  std::vector<CasePtr> cases = NearPairs();
  cases.push_back(CaseOf({{ReadFile(folder + "go126_cpu.pb.gz"),
                           ReadFile(folder + "go126_cpu_unsplit.pb.gz")}}));
  cases.push_back(CaseOf({{ReadFile(folder + "go126_mutex.pb.gz"),
                           ReadFile(folder + "go126_mutex.pb.gz")}}));
  return cases;
}

Solver SolverWith(const Planting& planted) {
  return [steps = StepsWith(planted)](const Request& request) -> std::string {
    std::vector<std::string_view> files;
    for (const File& file : *request.files) {
      if (file.name.starts_with("in-")) files.push_back(file.bytes);
    }
    try {
      // A bug of the strict merge shows wherever that applies.
      const bool is_strict = steps.merge != MergeAll;
      Reply reply =
          Ours(steps, !is_strict).Merge(files, ours::Limits().max_size);
      if (is_strict && (reply.error.starts_with("incompatible") ||
                        reply.error.starts_with("dangling_id"))) {
        reply = Ours(steps, true).Merge(files, ours::Limits().max_size);
      }
      return reply.error.empty() && !files.empty()
                 ? std::string(kOkWithFile) + reply.file
                 : kError;
    } catch (const std::out_of_range&) {
      return kError;
    }
  };
}

}  // namespace

Suite MakeSuite() {
  return {.runtime = "Input",
          .variants = {"profiles"},
          .requests = {"merge FOLDER"},
          .conventions =
              {{kSamplesOnly,
                "Do not compare the period, the times or the load addresses"},
               {"--waive-unlike-types",
                "Do not send profiles whose types or units differ, repeat or "
                "are missing",
                {kUnlike.id}},
               {"--waive-overflow",
                "Do not send sums that overflow 64 bits",
                {kOverflow.id}},
               {"--waive-damaged", "Do not send damaged files", {kDamaged.id}}},
          .seeded = {"pprof_merge", "pprof_lenient", "pprof_roundtrip"},
          .generators = {"pprof_merge", "pprof_lenient", "pprof_roundtrip"},
          .generated = 40,
          .questions = QuestionsOf,
          .cases = Cases,
          .solver = SolverWith,
          .combines_bugs = false};
}

}  // namespace plumbline::targets::pprof
