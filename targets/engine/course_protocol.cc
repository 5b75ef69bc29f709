#include <algorithm>
#include <map>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/course_question.h"
#include "targets/engine/regression.h"

namespace plumbline::targets {
namespace {

class CourseProtocol final : public Protocol {
 public:
  explicit CourseProtocol(const Subject& subject)
      : subject_(subject), course_(*subject.course) {}

  void Declare(Arguments& arguments) override {
    if (course_.variants.size() > 1) {
      arguments.Add(
          {"--versions", "LIST",
           "The rows that it must support, from " + Join(course_.variants, ","),
           [this](const std::string& list) {
             for (const std::string_view name : Split(list, ", ")) {
               if (VariantName(name).empty())
                 FailUnknown("version", name, course_.variants);
               required_.emplace(name);
             }
           }});
    }
    for (const Convention& each : course_.conventions) {
      arguments.Add(
          {each.option, "", each.help, [this, &each](const std::string&) {
             declared_.insert(each.option);
           }});
    }
  }

  [[nodiscard]] std::string Runtime() const override { return course_.runtime; }

  [[nodiscard]] std::string VariantName(std::string_view text) const override {
    return std::count(course_.variants.begin(), course_.variants.end(), text) >
                   0
               ? std::string(text)
               : "";
  }

  [[nodiscard]] std::vector<Variant> Variants() const override {
    std::vector<Variant> variants;
    for (const std::string& name : course_.variants) {
      // "3.12-native" comes with "3.12", but may be unsupported.
      if (required_.empty() || required_.contains(name) ||
          required_.contains(name.substr(0, name.find('-'))))
        variants.push_back({name, "", required_.contains(name)});
    }
    return variants;
  }

  [[nodiscard]] std::vector<QuestionPtr> Questions(
      const Variant& variant, const std::string& root,
      uint64_t seed) const override {
    if (!generated_.contains(seed)) generated_[seed] = Generated(seed);
    if (shipped_.empty()) shipped_ = Shipped(root);
    std::vector<QuestionPtr> questions = generated_[seed][variant.name];
    // The first shows whether the variant is supported, so it must be asked.
    std::stable_partition(
        questions.begin(), questions.end(),
        [](const QuestionPtr& each) { return each->is_everyday; });
    questions.insert(questions.end(), shipped_[variant.name].begin(),
                     shipped_[variant.name].end());
    return questions;
  }

  void AddRegression(const Variant& variant, const JsonView& file,
                     Source source,
                     std::vector<QuestionPtr>& questions) const override {
    ByVariant all;
    Add({course_, declared_, subject_.load_regression(file)}, source, all);
    questions.insert(questions.end(), all[variant.name].begin(),
                     all[variant.name].end());
  }

  [[nodiscard]] Diagnosis Diagnose(
      const std::vector<Exchange>& exchanges) const override {
    return DiagnoseCourse(subject_, exchanges);
  }
  [[nodiscard]] bool DiagnosesAllAtOnce() const override { return true; }

  [[nodiscard]] std::vector<PlantedBug> Faults() const override {
    return subject_.planted;
  }

  [[nodiscard]] Server Serve(
      const std::vector<std::string>& faults) const override {
    if (faults.size() > 1 && !course_.combines_bugs)
      throw InputError(
          Format("--planted: {} takes one bug at a time", subject_.name));
    return ServeCourse(subject_.course,
                       course_.solver({faults.begin(), faults.end()}));
  }

 private:
  using ByVariant = std::map<std::string, std::vector<QuestionPtr>>;

  static void Add(Lesson lesson, Source source, ByVariant& all) {
    for (const auto& each : ExerciseQuestion::AllOf(std::move(lesson), source))
      all[each->exercise.variant].push_back(each);
  }

  void AddDecoded(const Target& target, Bytes bytes, Source source,
                  ByVariant& all) const {
    Add({course_, declared_, target.decode(bytes), &target, bytes}, source,
        all);
  }

  // From short choices to long, so that the plainest come first.
  [[nodiscard]] ByVariant Generated(uint64_t seed) const {
    ByVariant all;
    oracle::Random random(seed);
    for (const std::string& name : course_.generators) {
      const Target& target = *FindTarget(name).target;
      for (size_t i = 0;
           i < course_.generated || all.size() < course_.variants.size(); ++i) {
        AddDecoded(target,
                   random.Bytes(target.max_input_size *
                                (i % course_.generated) / course_.generated),
                   Source::kGenerated, all);
      }
    }
    for (const CasePtr& each :
         course_.made ? course_.made() : std::vector<CasePtr>())
      Add({course_, declared_, each}, Source::kGenerated, all);
    return all;
  }

  [[nodiscard]] ByVariant Shipped(const std::string& root) const {
    ByVariant all;
    for (const CasePtr& each : course_.vectors(root))
      Add({course_, declared_, each}, Source::kShipped, all);
    for (const std::string& path : RegressionFiles(root, subject_.name)) {
      Add({course_, declared_, LoadRegression(path).input}, Source::kShipped,
          all);
    }
    for (const std::string& name : course_.seeded) {
      const SubjectTarget target = FindTarget(name);
      for (const std::string& path : ListFiles(target.SeedFolder(root))) {
        const std::string bytes = ReadFile(path);
        AddDecoded(*target.target, {bytes.begin(), bytes.end()},
                   Source::kShipped, all);
      }
    }
    return all;
  }

  const Subject& subject_;
  const Course& course_;
  Declared declared_;
  std::set<std::string> required_;
  mutable std::map<uint64_t, ByVariant> generated_;
  mutable ByVariant shipped_;
};

}  // namespace

void Offer(Course course, std::string kit_target, Subject& subject) {
  subject.course = std::make_shared<const Course>(std::move(course));
  subject.make_protocol = [name = subject.name] {
    return std::make_shared<CourseProtocol>(FindSubject(name));
  };
  subject.kit_target = std::move(kit_target);
  subject.kit_mark = std::string(kKitMark) + subject.name;
}

}  // namespace plumbline::targets
