#include "targets/engine/course.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/regression.h"

namespace plumbline::targets {
namespace {

Files ReadFiles(const std::string& path, bool is_folder) {
  if (is_folder && !IsDirectory(path))
    throw InputError(Printable(path) + " is not a folder");
  std::vector<File> files;
  for (const std::string& each :
       is_folder ? ListFiles(path) : std::vector{path}) {
    if (BaseName(each) != kOutputFile)
      files.push_back({BaseName(each), ReadFile(each == "-" ? "./-" : each)});
  }
  if (files.empty()) throw InputError(Printable(path) + " holds no input");
  return std::make_shared<const std::vector<File>>(std::move(files));
}

class CourseServer {
 public:
  CourseServer(std::shared_ptr<const Course> course, Solver solver)
      : course_(std::move(course)), solver_(std::move(solver)) {}

  Served operator()(std::string_view line) try {
    if (line.starts_with("\ufeff")) line.remove_prefix(3);
    std::string_view rest = line;
    const RequestForm* form = course_->FormOf(TakeWord(rest, " \t\r"));
    if (form == nullptr) return {kUnsupported};
    Task task;
    for (size_t i = Split(form->usage, " ").size(); i > 1; --i)
      task.words.emplace_back(TakeWord(line, " \t"));
    const std::string path(Trim(line));
    if (path.empty()) throw InputError("expected " + form->usage);
    // One binary is asked about many times.
    if (form->names_folder() || path != path_)
      files_ = ReadFiles(path, form->names_folder());
    path_ = path;
    task.files = files_;
    const std::string reply = solver_(task);
    if (!reply.starts_with(kOkWithFile)) return {reply};
    WriteFileAtomically(path + "/" + kOutputFile,
                        reply.substr(kOkWithFile.size()), Durability::kLoose);
    return {"ok"};
  } catch (const InputError& error) {
    return {kError, error.what()};
  }

 private:
  std::shared_ptr<const Course> course_;
  Solver solver_;
  std::string path_;
  Files files_;
};

}  // namespace

const RequestForm* Course::FormOf(std::string_view word) const {
  for (const RequestForm& form : requests) {
    if (form.usage.substr(0, form.usage.find(' ')) == word) return &form;
  }
  return nullptr;
}

bool Course::Waives(const Declared& declared, const Topic& topic) const {
  return std::any_of(
      conventions.begin(), conventions.end(), [&](const Convention& each) {
        return declared.contains(each.option) &&
               std::count(each.waives.begin(), each.waives.end(), topic.id) > 0;
      });
}

std::string SymptomOf(const Exercise& exercise, const Finding& finding) {
  if (exercise.topic.id == kValid.id) return finding.cause;
  return Format("{} on {}", finding.cause, exercise.topic.id);
}

std::string MeaningOf(const Exercise& exercise, std::string_view reply) {
  return exercise.meaning ? exercise.meaning(reply) : std::string(Trim(reply));
}

Server ServeCourse(std::shared_ptr<const Course> course, Solver solver) {
  return CourseServer(std::move(course), std::move(solver));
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

std::vector<CasePtr> LoadStoredVectors(const std::string& root,
                                       const std::string& subject) {
  std::vector<CasePtr> cases;
  for (const std::string& path :
       ListFiles(Format("{}/corpus/{}/vectors", root, subject), ".json")) {
    cases.push_back(LoadRegression(path).input);
  }
  return cases;
}

}  // namespace plumbline::targets
