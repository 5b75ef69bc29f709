#include "targets/engine/subject.h"

#include <utility>

#include "oracles/pprof/generator.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/pprof/suite.h"

namespace plumbline::targets::pprof {
namespace {

using Lines = std::vector<std::string>;

// The model takes quadratic time.
constexpr size_t kLargestMaxSize = size_t{16} << 20;

// By the model: each file's faults, and then the merge of the valid files that
// are compatible with the first of them.
Lines Outcome(const Input& input) {
  const Truth truth(input);
  Lines lines;
  for (size_t i = 0; i < truth.files.size(); ++i) {
    for (const model::Fault& fault : truth.files[i].faults)
      lines.push_back(Format("file {}: {}", i, Render(fault)));
    if (truth.files[i].faults.empty() && !truth.summed[i])
      lines.push_back(Format("file {}: incompatible", i));
  }
  if (!IsAmong(true, truth.summed)) return lines;
  const std::optional<model::Profile> sum = truth.Sum();
  const Lines rest =
      sum ? Render(*sum) : Lines{input.lenient ? "no sum" : "overflow"};
  Append(lines, rest);
  return lines;
}

class ProfilesCase : public HasProfiles {
 public:
  explicit ProfilesCase(Input input, std::optional<Lines> outcome = {},
                        std::optional<std::string> error = {})
      : input_(std::move(input)),
        outcome_(std::move(outcome)),
        error_(std::move(error)) {}

  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    const Steps subject = StepsWith(PlantingOf(planted));
    if (Verdict finding = planted.empty()
                              ? CheckOurs(input_, laws)
                              : pprof::Check(Truth(input_), subject, laws)) {
      return finding;
    }
    if (outcome_ && *outcome_ != Outcome(input_)) {
      return Finding{"the model disagrees with the file",
                     Join(Outcome(input_), "\n")};
    }
    if (error_) {
      // What `plumbline merge` would stop at.
      const std::vector<std::string_view> files(input_.files.begin(),
                                                input_.files.end());
      std::string got = subject.Merge(files, input_.limits()).error;
      if (got.empty()) got = "none";
      if (!got.starts_with(*error_)) {
        return Finding{"wrong error",
                       Format("got:    {}\nwanted: {}", got, *error_)};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string Describe() const override {
    constexpr size_t kMaxLines = 30;
    std::string text;
    for (size_t i = 0; i < input_.files.size(); ++i) {
      const std::string& bytes = input_.files[i];
      const model::Decoded file =
          model::Decode(bytes, input_.max_size, input_.lenient);
      Lines lines = file.faults.empty() ? Render(file.profile) : Lines();
      for (const model::Fault& fault : file.faults) {
        lines.push_back(Render(fault));
      }
      if (lines.size() > kMaxLines) {
        lines.resize(kMaxLines);
        lines.emplace_back("...");
      }
      text += Format("file {}, {}:\n{}", i, Counted(bytes.size(), "byte"),
                     Indent(Join(lines, "\n"), "  "));
    }
    return text;
  }

  [[nodiscard]] Json ToRegression() const override {
    Json saved = {
        {"input", {{"files", Json::array()}, {"max_size", input_.max_size}}},
        {"expected", {{"outcome", Outcome(input_)}}}};
    for (const std::string& file : input_.files)
      saved["input"]["files"].push_back({{"hex", ToHex(AsBytes(file))}});
    if (input_.lenient) saved["input"]["lenient"] = true;
    if (error_) saved["expected"]["error"] = *error_;
    return saved;
  }

  [[nodiscard]] const Input& input() const override { return input_; }

 private:
  Input input_;
  std::optional<Lines> outcome_;
  std::optional<std::string> error_;
};

// docs/formats.md describes the file.
std::unique_ptr<Case> LoadCase(const JsonView& file) {
  Input input;
  for (const JsonView& each : file["input"]["files"].Items()) {
    const std::optional<JsonView> text = each.Find("text");
    input.files.push_back(text ? text->String()
                               : std::string(AsText(each["hex"].Hex())));
  }
  if (input.files.empty()) file["input"]["files"].Fail("there is no file");
  if (const auto max_size = file["input"].Find("max_size")) {
    input.max_size = max_size->Integer<size_t>(kLargestMaxSize);
  }
  file["input"].Read("lenient", input.lenient);
  std::optional<std::string> error;
  file["expected"].Read("error", error);
  return std::make_unique<ProfilesCase>(std::move(input),
                                        file["expected"]["outcome"].Strings(),
                                        std::move(error));
}

constexpr RecordLayout kSteps = {model::kHeaderSize, model::kStepSize};
constexpr RecordLayout kUnlikeSteps = {
    kSteps.header_size + model::kMaxFiles * kSteps.record_size,
    kSteps.record_size};
constexpr size_t kMaxChoices = kSteps.header_size + 40 * kSteps.record_size;

std::unique_ptr<Case> Raw(ByteView bytes) {
  return std::make_unique<ProfilesCase>(Input{{std::string(AsText(bytes))}});
}

std::unique_ptr<Case> OneFile(ByteView bytes) {
  const auto choices = oracle::Choices(bytes).Record(kMaxChoices);
  return std::make_unique<ProfilesCase>(Input{{model::GenerateFile(choices)}});
}

template <bool kUnlike>
std::unique_ptr<Case> SeveralFiles(ByteView bytes) {
  const auto choices = oracle::Choices(bytes).Record(kMaxChoices);
  return std::make_unique<ProfilesCase>(
      Input{.files = model::GenerateFilesToMerge(choices, kUnlike),
            .lenient = kUnlike});
}

}  // namespace

CasePtr CaseOf(Input input) {
  return std::make_shared<ProfilesCase>(std::move(input));
}

extern const Registered<Subject> kSubject(
    {.name = "pprof",
     .targets = {{"pprof_read", Raw},
                 {"pprof_roundtrip", OneFile, kSteps, kMaxChoices},
                 {"pprof_merge", SeveralFiles<false>, kSteps, kMaxChoices},
                 {"pprof_lenient", SeveralFiles<true>, kUnlikeSteps,
                  kMaxChoices}},
     .planted = PlantedBugs(),
     .load_regression = LoadCase,
     .suite = std::make_shared<Suite>(MakeSuite()),
     .kit_target = "pprof_merge"});

}  // namespace plumbline::targets::pprof
