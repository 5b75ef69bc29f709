#include "targets/conformance/suite.h"

#include <algorithm>

#include "oracles/choices.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::targets {
namespace {

constexpr const char* kVersions = "--versions";

}  // namespace

size_t Question::Size() const {
  size_t size = 0;
  for (size_t i = 0; i + answers < request.words.size(); ++i)
    size += request.words[i].size();
  for (size_t i = 0; request.files && i < request.files->size(); ++i)
    size += (*request.files)[i].bytes.size();
  return size;
}

Question Question::Alone(size_t answer) const {
  return answers == 1 ? *this : alone(answer);
}

std::vector<std::string_view> Question::AnswersIn(
    std::string_view reply) const {
  if (answers == 1) return {reply};
  std::vector<std::string_view> words = Split(reply, " \t\r");
  words.resize(answers, kUnsupported);
  return words;
}

std::string Question::MeaningOf(std::string_view reply) const {
  return meaning ? meaning(reply) : std::string(Trim(reply));
}

const std::string* Suite::UsageOf(std::string_view word) const {
  for (const std::string& usage : requests) {
    if (usage.substr(0, usage.find(' ')) == word) return &usage;
  }
  return nullptr;
}

bool Suite::NamesFolder(const Request& request) const {
  return request.files && UsageOf(request.words[0])->ends_with("FOLDER");
}

bool Suite::Waives(const Declared& declared, const Question& question) const {
  if (declared.empty()) return false;
  if (question.waived) return question.waived(declared);
  return std::ranges::any_of(conventions, [&](const Convention& each) {
    return declared.contains(each.option) &&
           IsAmong(question.topic.id, each.waives);
  });
}

void Suite::Declare(Arguments& arguments, Declared& declared) const {
  if (variants.size() > 1) {
    arguments.Add({kVersions, "LIST",
                   "The rows that it must support, from " + Join(variants, ","),
                   [&](const std::string& list) {
                     declared[kVersions] = list;
                     if (Required(declared).empty())
                       throw InputError("--versions: it names none");
                   }});
  }
  for (const Convention& each : conventions) {
    arguments.Add({each.option, each.value_for ? "N" : "", each.help,
                   [&](const std::string& value) {
                     if (each.value_for)
                       ParseInteger(each.option, value, 0, INT64_MAX);
                     declared[each.option] = each.value_for ? value : "";
                   }});
  }
}

Declared Suite::ParseDeclared(std::string_view options) const {
  constexpr std::string_view kBetween = " =\t\n";
  Declared declared;
  Arguments arguments;
  Declare(arguments, declared);
  for (std::string_view name; !(name = TakeWord(options, kBetween)).empty();) {
    const auto& all = arguments.all();
    const auto known = std::ranges::find(all, name, &Argument::name);
    if (known == all.end()) {
      throw InputError(
          Format("'{}' is not a convention; see `plumbline conform --help`",
                 Excerpt(name)));
    }
    known->take(std::string(
        known->value_name.empty() ? "" : TakeWord(options, kBetween)));
  }
  return declared;
}

std::vector<std::string> Suite::Required(const Declared& declared) const {
  std::vector<std::string> names;
  if (!declared.contains(kVersions)) return names;
  for (const std::string_view item : Split(declared.at(kVersions), ", ")) {
    if (!variants_in && VariantName(item).empty())
      FailUnknown("version", item, variants);
    for (const std::string& name :
         variants_in ? variants_in(item) : std::vector{std::string(item)}) {
      if (!IsAmong(name, names)) names.push_back(name);
    }
  }
  return names;
}

std::string Suite::VariantName(std::string_view text) const try {
  if (IsAmong(text, variants)) return std::string(text);
  const auto names =
      variants_in ? variants_in(text) : std::vector<std::string>();
  return names.size() == 1 ? names[0] : "";
} catch (const InputError&) {
  return "";
}

std::string Suite::SymptomOf(const Question& question,
                             const Finding& finding) const {
  if (question.topic.id == kValid.id || !symptoms.empty()) return finding.cause;
  return Format("{} on {}", finding.cause, question.topic.id);
}

std::string Suite::IdOf(std::string_view symptom) const {
  for (const Symptom& each : symptoms) {
    if (each.summary == symptom) return std::string(each.id);
  }
  return AsId(symptom);
}

std::vector<const Subject*> SubjectsWithSuites() {
  std::vector<const Subject*> all;
  for (const Subject& each : Registered<Subject>::All()) {
    if (each.suite) all.push_back(&each);
  }
  std::ranges::sort(all, {}, &Subject::name);
  return all;
}

std::vector<const PlantedBug*> PlantableIn(const Subject& subject) {
  std::vector<const PlantedBug*> all;
  for (const auto* list : {&subject.suite->habits, &subject.planted}) {
    for (const PlantedBug& bug : *list) all.push_back(&bug);
  }
  return all;
}

std::optional<std::string_view> FileOf(std::string_view reply) {
  if (reply.starts_with(kOkWithFile)) return reply.substr(kOkWithFile.size());
  if (Trim(reply) == kError || Trim(reply) == kUnsupported) return std::nullopt;
  throw InputError("expected ok, error or unsupported");
}

std::string Spoilt(std::string bytes) {
  oracle::Random random(ParseNumber<uint64_t>(Fingerprint(bytes), 16).value());
  if (bytes.empty()) return bytes;
  const size_t place = random.Below(bytes.size());
  if (random.Below(8) == 0) return bytes.substr(0, place);
  bytes[place] = static_cast<char>(bytes[place] ^ (1 + random.Below(255)));
  return bytes;
}

}  // namespace plumbline::targets
