#include "targets/linetable/protocol.h"

#include "oracles/linetable/generator.h"
#include "targets/engine/regression.h"
#include "targets/linetable/ours.h"
#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/questions.h"
#include "targets/linetable/table_case.h"

namespace plumbline::targets::linetable {

void TableProtocol::Declare(Arguments& arguments) {
  DeclareConventions(arguments, conventions_);
}

std::string TableProtocol::VariantName(std::string_view text) const {
  return PythonBuildName(text);
}

std::vector<Variant> TableProtocol::Variants() const {
  std::set<int> pythons = conventions_.versions;
  const bool required = !pythons.empty();
  if (!required) pythons.insert(kPythons.begin(), kPythons.end());
  pythons.insert(more_pythons_.begin(), more_pythons_.end());
  std::vector<Variant> variants;
  for (const int python : pythons) {
    RequireKnownPython(python);
    variants.push_back(
        {PythonName(python), PythonName(FirstOfFormat(python)), required});
  }
  return variants;
}

std::vector<QuestionPtr> TableProtocol::Questions(const Variant& variant,
                                                  const std::string& root,
                                                  uint64_t seed) const {
  namespace generator = oracle::linetable;
  constexpr size_t kValidTables = 120;
  constexpr size_t kMalformedTables = 100;
  const int python = ParsePythonVersion(variant.name).value();
  std::vector<QuestionPtr> questions;
  const auto add = [&](Request request, Source source,
                       const std::shared_ptr<Origin>& origin = nullptr) {
    request.python = python;
    AddQuestions(std::move(request), origin, conventions_, source, questions);
  };
  const auto add_plain = [&](int32_t size, std::vector<int32_t> offsets) {
    const Request request{python, 1, PlainTable(python, size),
                          std::move(offsets)};
    const auto question = std::make_shared<TableQuestion>(
        request, request.ReadModel(), conventions_);
    question->source = Source::kGenerated;
    questions.push_back(question);
  };
  oracle::Random random(seed * 1000 + python);
  const auto generate = [&](generator::Harm harm, size_t runs) {
    const auto made =
        Generate(python, generator::Scale::kPlausible, harm, runs, random);
    return Request{python, made.first_line, made.table};
  };

  add_plain(2, {0});
  // 3.0 to 3.5 have no vectors of their own.
  for (const Recorded& recorded :
       LoadVectors(root, generator::HasWordcode(python) ? python : 207)) {
    add(recorded.request, Source::kShipped,
        std::make_shared<Origin>(recorded.origin));
  }
  add({python, 7}, Source::kGenerated);
  for (const std::string& path : RegressionFiles(root, "linetable")) {
    AddRegression(variant, LoadJson(path), Source::kShipped, questions);
  }
  for (size_t i = 0; i < kValidTables; ++i)
    add(generate(generator::Harm::kNever, 1 + i / 8), Source::kGenerated);
  for (size_t i = 0; i < kMalformedTables; ++i) {
    Request request = generate(generator::Harm::kAlways, 1 + i / 16);
    if (request.ReadModel().damage) add(std::move(request), Source::kGenerated);
  }
  // Past the caps that real decoders have had, and past 16 bits.
  for (const int32_t size : {4200, 8400, 66000}) add_plain(size, {0, size - 2});
  return questions;
}

// It is asked of each version that has its format.
void TableProtocol::AddRegression(const Variant& variant, const JsonView& file,
                                  Source source,
                                  std::vector<QuestionPtr>& questions) const {
  const int python = ParsePythonVersion(variant.name).value();
  Request request = TableCase::FromRegression(file).request();
  if (FirstOfFormat(request.python) != FirstOfFormat(python)) return;
  request.python = python;
  std::erase_if(request.offsets, [&](int32_t offset) {
    return offset % oracle::linetable::CodeUnit(python) != 0;
  });
  AddQuestions(std::move(request), nullptr, conventions_, source, questions);
}

std::vector<PlantedBug> TableProtocol::Faults() const {
  std::vector<PlantedBug> faults;
  for (const KnownFault& known : KnownFaults()) {
    faults.push_back(
        {.name = std::string(known.id),
         .needs_sanitizer = known.shows == KnownFault::kToSanitizer});
  }
  return faults;
}

Server TableProtocol::Serve(const std::vector<std::string>& faults) const {
  FaultSet set = 0;
  for (const std::string& id : faults) set |= FindKnownFault(id).fault;
  return TableServer(set == 0 ? AskInBulk : FaultyDecoder(set));
}

}  // namespace plumbline::targets::linetable
