#include "targets/pprof/suite.h"

#include <algorithm>

#include "support/files.h"
#include "support/format.h"

namespace plumbline::targets::pprof {
namespace {

constexpr size_t kMaxSize = size_t{64} << 20;
constexpr Topic kUnlike = {
    "unlike_types", "profiles whose types differ, repeat or are missing"};
constexpr Topic kOverflow = {"overflow", "a sum that overflows"};
constexpr const char* kSamplesOnly = "--samples-only";
constexpr const char* kNoColumns = "--no-columns";
constexpr const char* kSkipsEmpty = "--skips-empty";
constexpr const char* kRefusesUnlike = "--refuses-unlike-types";
constexpr const char* kWaiveOddLines = "--waive-odd-lines";
// The format allows them, so a wrong answer has the id that it has elsewhere.
constexpr Topic kOddLines = {kValid.id,
                             "lines or columns that no profiler writes"};

struct Expectation {
  std::optional<model::Profile> sum;
  std::string refusal;  // Why it may be refused. With no sum, it must be.
  Depth depth = Depth::kHeader;
  Topic topic = kValid;
  bool compatible = true;

  Verdict operator()(std::string_view reply, const Declared& declared) const {
    const std::optional<std::string_view> file = FileOf(reply);
    if (!compatible && declared.contains(kRefusesUnlike)) {
      if (!file) return std::nullopt;
      return Finding{"no refusal",
                     "got:    ok\nwanted: error, as their types differ"};
    }
    if (!file)
      return refusal.empty()
                 ? Verdict({"valid profiles refused", std::string(reply)})
                 : std::nullopt;
    if (!sum)
      return Finding{"no refusal", "got:    ok\nwanted: error, as " + refusal};
    return JudgeFile(*file, *sum,
                     declared.contains(kSamplesOnly) ? Depth::kSamples : depth,
                     !declared.contains(kNoColumns));
  }
};

Expectation Expect(const std::vector<model::Profile>& terms) {
  Expectation expectation = {model::MergeLeniently(terms)};
  const std::optional<model::Profile>& sum = expectation.sum;
  std::set<std::string> names;
  for (const model::ValueType& type : terms[0].sample_types)
    names.insert(type.type);
  for (const model::Profile& each : terms) {
    if (!Compatible(each, terms[0])) expectation.compatible = false;
    // Nobody writes these, and mergers differ on them.
    if (std::min({each.period, each.time_nanos, each.duration_nanos}) < 0)
      expectation.depth = Depth::kLoadAddresses;
  }
  const bool alike = expectation.compatible && !names.empty() &&
                     names.size() == terms[0].sample_types.size();
  if (!alike) expectation.topic = kUnlike;
  if (!alike && !sum)
    expectation.refusal =
        "they cannot be reconciled, or their sum overflows 64 bits";
  if (sum && Misleads(terms, *sum))
    expectation.refusal = "their counts are of unlike periods";
  if (alike && !(sum && model::Merge(terms))) {
    expectation.topic = kOverflow;
    expectation.refusal = "a sum overflows 64 bits";
  }
  return expectation;
}

// A reply must be the sum of the inputs, or of what the conventions leave.
Verdict JudgeSum(std::string_view reply, const Declared& declared,
                 const Expectation& plain, std::vector<model::Profile> terms) {
  Verdict finding = plain(reply, declared);
  if (!finding) return finding;
  bool changed = false;
  if (declared.contains(kSkipsEmpty)) {
    changed = std::erase_if(terms, [](const model::Profile& each) {
                return each.samples.empty();
              }) > 0;
    // With nothing left there is no header to compare.
    if (terms.empty()) {
      const auto file = FileOf(reply);
      return file && !model::Decode(*file, kMaxSize).profile.samples.empty()
                 ? finding
                 : std::nullopt;
    }
  }
  if (declared.contains(kNoColumns)) {
    for (model::Profile& each : terms) changed |= EraseColumns(each);
  }
  if (!changed) return finding;
  return Expect(terms)(reply, declared);
}

bool HasOddLines(const model::Profile& profile) {
  for (const model::Location& location : profile.locations) {
    for (const auto& [function, line, column] : location.lines) {
      const auto [least, most] =
          std::minmax({function.start_line, line, column});
      if (least < 0 || most > INT32_MAX) return true;
    }
  }
  return false;
}

void AddQuestion(const std::vector<std::string>& inputs,
                 std::vector<Question>& questions) {
  std::vector<File> files;
  std::vector<model::Profile> terms;
  std::string fault;
  bool lacks_mapping = false;
  for (const std::string& bytes : inputs) {
    files.push_back({Format("in-{:03}.pb.gz", files.size()), bytes});
    model::Decoded read = model::Decode(bytes, kMaxSize, /*lenient=*/true);
    if (!read.faults.empty()) {
      fault = Format("{} has a fault: {}", files.back().name,
                     Render(read.faults.front()));
    } else if (read.profile.mappings.empty()) {
      lacks_mapping |= !model::Decode(bytes, kMaxSize).faults.empty();
    }
    // A merger may apply that filter, or pass it on.
    if (!read.profile.drop_frames.empty()) return;
    terms.push_back(std::move(read.profile));
  }
  Expectation expectation =
      fault.empty() ? Expect(terms)
                    : Expectation{.refusal = fault, .topic = kDamaged};
  if (lacks_mapping && fault.empty()) {
    if (expectation.refusal.empty())
      expectation.refusal =
          "a Location has a mapping id, and there is no mapping";
    if (expectation.topic.id == kValid.id) expectation.topic = kDamaged;
  }
  Question question = {"profiles", expectation.topic, {{"merge"}}};
  question.contrived = expectation.depth != Depth::kHeader;
  if (fault.empty() && std::any_of(terms.begin(), terms.end(), HasOddLines)) {
    if (question.topic.id == kValid.id) question.topic = kOddLines;
    question.contrived = true;
    question.example_rank = [](std::string_view) { return 1; };
    question.waived = [its = "--waive-" +
                             ReplaceAll(question.topic.id, "_", "-")](
                          const Declared& declared) {
      return declared.contains(kWaiveOddLines) || declared.contains(its);
    };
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
  question.judge = [expectation, terms, is_sound = fault.empty()](
                       std::string_view reply, const Declared& declared) {
    return is_sound && (declared.contains(kSkipsEmpty) ||
                        declared.contains(kNoColumns))
               ? JudgeSum(reply, declared, expectation, terms)
               : expectation(reply, declared);
  };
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
      Reply reply = is_strict ? steps.Merge(files, {}) : Reply();
      if (!is_strict || reply.error.starts_with("incompatible") ||
          reply.error.starts_with("dangling_id"))
        reply = steps.Merge(files, {.rules = ours::Rules::kLenient});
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
  return {
      .runtime = "Input",
      .variants = {"profiles"},
      .requests = {"merge FOLDER"},
      .conventions =
          {{kNoColumns, "Columns are not compared, and do not part Locations"},
           {kSkipsEmpty,
            "An input with no samples is left out, header and all"},
           {kRefusesUnlike,
            "Profiles whose types or units differ must give error"},
           {kSamplesOnly,
            "Do not compare the period, the times or the load addresses"},
           {"--waive-unlike-types",
            "Do not send profiles whose types or units differ, repeat or "
            "are missing",
            {kUnlike.id}},
           {"--waive-overflow",
            "Do not send sums that overflow 64 bits",
            {kOverflow.id}},
           {kWaiveOddLines,
            "Do not send lines or columns that are negative or past 31 bits"},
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
