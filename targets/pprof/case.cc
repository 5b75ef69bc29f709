#include "targets/pprof/case.h"

#include <algorithm>
#include <utility>

#include "oracles/pprof/model.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/pprof/planted/planted.h"

namespace plumbline::targets::pprof {
namespace {

using Lines = std::vector<std::string>;

// The model takes quadratic time, and sets aside max_size bytes for each file.
constexpr size_t kLargestMaxSize = size_t{16} << 20;

// By the model: each file's faults, and then the merge of the valid files that
// are compatible with the first of them.
Lines Outcome(const Input& input) {
  Lines lines;
  std::vector<model::Profile> terms;
  for (size_t i = 0; i < input.files.size(); ++i) {
    const model::Decoded file = model::Decode(input.files[i], input.max_size);
    for (const model::Fault& fault : file.faults) {
      lines.push_back(Format("file {}: {}", i, Render(fault)));
    }
    if (!file.faults.empty()) continue;
    if (terms.empty() || Compatible(terms.front(), file.profile)) {
      terms.push_back(file.profile);
    } else {
      lines.push_back(Format("file {}: incompatible", i));
    }
  }
  if (terms.empty()) return lines;
  const std::optional<model::Profile> merged = model::Merge(terms);
  const Lines rest = merged ? Render(*merged) : Lines{"overflow"};
  lines.insert(lines.end(), rest.begin(), rest.end());
  return lines;
}

class ProfilesCase : public Case {
 public:
  explicit ProfilesCase(Input input, std::optional<Lines> outcome = {},
                        std::optional<std::string> error = {})
      : input_(std::move(input)),
        outcome_(std::move(outcome)),
        error_(std::move(error)) {}

  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    Ours subject;
    for (const Planted& bug : PlantedBugs()) {
      if (bug.name == planted) subject = Ours(bug.steps);
    }
    if (Verdict finding = planted.empty()
                              ? CheckOurs(input_)
                              : pprof::Check(Truth(input_), subject)) {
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
      std::string got = subject.Merge(files, input_.max_size).error;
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
      const model::Decoded file = model::Decode(bytes, input_.max_size);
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
    Json files = Json::array();
    for (const std::string& file : input_.files) {
      files.push_back(Json::object({{"hex", ToHex(AsBytes(file))}}));
    }
    Json expected = Json::object({{"outcome", Outcome(input_)}});
    if (error_) expected["error"] = *error_;
    return Json::object(
        {{"input",
          Json::object({{"files", files}, {"max_size", input_.max_size}})},
         {"expected", expected}});
  }

 private:
  Input input_;
  std::optional<Lines> outcome_;
  std::optional<std::string> error_;
};

}  // namespace

std::unique_ptr<Case> MakeCase(Input input) {
  return std::make_unique<ProfilesCase>(std::move(input));
}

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
  Lines outcome;
  for (const JsonView& line : file["expected"]["outcome"].Items()) {
    outcome.push_back(line.String());
  }
  std::optional<std::string> error;
  if (const auto text = file["expected"].Find("error")) error = text->String();
  return std::make_unique<ProfilesCase>(std::move(input), std::move(outcome),
                                        std::move(error));
}

}  // namespace plumbline::targets::pprof
