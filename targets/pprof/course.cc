#include "targets/pprof/course.h"

#include <algorithm>
#include <map>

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

// What a sum says, part by part, whatever its ids and order.
struct Parts {
  std::set<std::string> types;
  std::set<std::string> samples;
  std::set<std::string> header;
  std::set<std::string> starts;
};

std::string BinaryOf(const model::Mapping& mapping) {
  return Format(
      "{}@{:#x}",
      Printable(mapping.build_id.empty() ? mapping.file : mapping.build_id),
      mapping.offset);
}

// No mapping is the same as one that says nothing, which pprof adds.
// "[BINARY@OFFSET+ADDRESS NAME(SYSTEM NAME,FILE:START):LINE:COLUMN ...]"
std::string Shown(const model::Profile& profile,
                  const model::Location& location, Parts& parts) {
  const model::Mapping mapping = location.mapping == 0
                                     ? model::Mapping()
                                     : profile.mappings[location.mapping - 1];
  parts.starts.insert(
      Format("{} starts at {:#x}", BinaryOf(mapping), mapping.start));
  std::string text =
      Format("[{}+{:#x}{}", BinaryOf(mapping), location.address - mapping.start,
             location.is_folded ? " folded" : "");
  for (const auto& [function, line, column] : location.lines) {
    text += Printable(Format(" {}({},{}:{}):{}:{}", function.name,
                             function.system_name, function.file,
                             function.start_line, line, column));
  }
  return text + "]";
}

Parts PartsOf(const model::Profile& profile) {
  Parts parts;
  std::vector<std::string> types;
  for (const model::ValueType& type : profile.sample_types) {
    types.push_back(Printable(Format("{}/{}", type.type, type.unit)));
    while (!parts.types.insert(types.back()).second) types.back() += "'";
  }
  std::vector<std::string> locations(profile.locations.size());
  std::map<std::string, std::map<std::string, uint64_t>> sums;
  for (const model::Sample& sample : profile.samples) {
    std::string key;
    for (const size_t each : sample.locations) {
      if (locations[each].empty())
        locations[each] = Shown(profile, profile.locations[each], parts);
      key += locations[each] + " ";
    }
    for (const auto& [name, text, number, unit] : sample.labels)
      key += Printable(Format("{}={}|{}|{} ", name, text, number, unit));
    for (size_t i = 0; i < types.size(); ++i)
      sums[key][types[i]] += sample.values[i];
  }
  for (auto& [key, values] : sums) {
    std::string text;
    for (const auto& [type, value] : values)
      text += Format("{} {}, ", static_cast<int64_t>(value), type);
    parts.samples.insert(text + key);
  }
  parts.header = {
      Printable(Format("period {} {}/{}", profile.period,
                       profile.period_type.type, profile.period_type.unit)),
      Format("time {}", profile.time_nanos),
      Format("duration {}", profile.duration_nanos)};
  return parts;
}

// Nothing if it is no valid profile.
std::optional<Parts> PartsOf(std::string_view file, std::string& fault) {
  const model::Decoded read = model::Decode(file, kMaxSize);
  if (read.faults.empty())
    return PartsOf(
        model::MergeLeniently({read.profile}).value_or(read.profile));
  fault = Render(read.faults.front());
  return std::nullopt;
}

Verdict CompareParts(const char* symptom, const std::set<std::string>& got,
                     const std::set<std::string>& wanted) {
  if (got == wanted) return std::nullopt;
  const auto first_extra = [](const auto& some, const auto& others) {
    const auto found = std::find_if(
        some.begin(), some.end(),
        [&](const std::string& each) { return !others.contains(each); });
    return found == some.end() ? "nothing else" : Excerpt(*found, 600);
  };
  return Finding{symptom,
                 Format("got:    {}\nwanted: {}", first_extra(got, wanted),
                        first_extra(wanted, got))};
}

struct Expectation {
  std::optional<Parts> sum;
  std::string refusal;  // Why it may be refused. With no sum, it must be.
  bool has_header = true;

  Verdict operator()(std::string_view reply, const Declared& declared) const {
    const std::optional<std::string_view> file = FileOf(reply);
    if (!file)
      return refusal.empty()
                 ? Verdict({"valid profiles refused", std::string(reply)})
                 : std::nullopt;
    if (!sum)
      return Finding{"no refusal", "got:    ok\nwanted: error, as " + refusal};
    std::string fault;
    const std::optional<Parts> got = PartsOf(*file, fault);
    if (!got) return Finding{"bad profile written", fault};
    Verdict finding =
        CompareParts("wrong sample types", got->types, sum->types);
    if (!finding)
      finding = CompareParts("wrong samples", got->samples, sum->samples);
    if (finding || declared.contains(kSamplesOnly)) return finding;
    if (has_header)
      finding = CompareParts("wrong header", got->header, sum->header);
    return finding
               ? finding
               : CompareParts("wrong load address", got->starts, sum->starts);
  }
};

// Of two Locations that a merger joins, it may keep either's columns.
std::string Meaning(std::string_view reply) {
  const std::optional<std::string_view> file = FileOf(reply);
  if (!file) return kError;
  model::Decoded read = model::Decode(*file, kMaxSize);
  if (!read.faults.empty()) return Render(read.faults.front());
  model::Profile profile =
      model::MergeLeniently({read.profile}).value_or(read.profile);
  std::string text = Format("{} Locations\n", profile.locations.size());
  for (model::Location& location : profile.locations) {
    for (model::Line& line : location.lines) line.column = 0;
  }
  const Parts parts = PartsOf(profile);
  for (const auto* part : {&parts.types, &parts.samples, &parts.starts})
    text += Join({part->begin(), part->end()}, "\n");
  return text;
}

void AddExercise(const std::vector<std::string>& inputs,
                 std::vector<Exercise>& exercises) {
  Exercise exercise = {"profiles", kValid, {{"merge"}}};
  Expectation expectation;
  std::vector<File> files;
  std::vector<model::Profile> terms;
  for (const std::string& bytes : inputs) {
    files.push_back({Format("in-{:03}.pb.gz", files.size()), bytes});
    model::Decoded read = model::Decode(bytes, kMaxSize, /*lenient=*/true);
    if (!read.faults.empty()) {
      exercise.topic = kDamaged;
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
    if (sum) expectation.sum = PartsOf(*sum);
    if (!alike) exercise.topic = kUnlike;
    // Nobody writes these, and mergers differ on them.
    expectation.has_header =
        std::all_of(terms.begin(), terms.end(), [](const auto& each) {
          return std::min(
                     {each.period, each.time_nanos, each.duration_nanos}) >= 0;
        });
    if (!alike && !sum)
      expectation.refusal =
          "they cannot be reconciled, or their sum overflows 64 bits";
    if (alike && !(sum && model::Merge(terms))) {
      exercise.topic = kOverflow;
      expectation.refusal = "a sum overflows 64 bits";
    }
  }
  exercise.task.files =
      std::make_shared<const std::vector<File>>(std::move(files));
  exercise.describe = [inputs] {
    return CaseOf({inputs, kMaxSize, true})->Describe();
  };
  exercise.judge = std::move(expectation);
  exercise.meaning = Meaning;
  exercises.push_back(std::move(exercise));
}

std::vector<Exercise> ExercisesOf(const Case& profiles) {
  std::vector<std::string> files =
      static_cast<const HasProfiles&>(profiles).input().files;
  std::vector<Exercise> exercises;
  AddExercise(files, exercises);
  // The order of the inputs must not show in their sum.
  if (files.size() > 1 && files.front() != files.back() &&
      files[0].size() < 4096)
    AddExercise({files.rbegin(), files.rend()}, exercises);
  if (files.size() == 1 && files[0].size() % 2 == 0 && files[0].size() < 4096)
    AddExercise({Spoilt(files[0])}, exercises);
  return exercises;
}

std::vector<CasePtr> Vectors(const std::string& root) {
  const std::string folder = root + "/corpus/pprof/profiles/";
  return {CaseOf({{ReadFile(folder + "go126_cpu.pb.gz"),
                   ReadFile(folder + "go126_cpu_unsplit.pb.gz")}}),
          CaseOf({{ReadFile(folder + "go126_mutex.pb.gz"),
                   ReadFile(folder + "go126_mutex.pb.gz")}})};
}

Solver SolverWith(std::string_view planted) {
  Steps steps;
  for (const Planted& bug : PlantedBugs()) {
    if (bug.name == planted) steps = bug.steps;
  }
  return [steps](const Task& task) -> std::string {
    std::vector<std::string_view> files;
    for (const File& file : *task.files) {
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

Course MakeCourse() {
  return {.runtime = "Input",
          .variants = {"profiles"},
          .requests = {{"merge FOLDER"}},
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
          .exercises = ExercisesOf,
          .vectors = Vectors,
          .solver = SolverWith};
}

}  // namespace plumbline::targets::pprof
