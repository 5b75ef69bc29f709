#include "targets/linetable/suite.h"

#include "oracles/linetable/generator.h"
#include "targets/linetable/check.h"
#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/table_case.h"

namespace plumbline::targets::linetable {
namespace {

namespace generator = oracle::linetable;

int KnownPython(std::string_view text) {
  const std::optional<int> python = ParsePythonVersion(text);
  if (!python) {
    throw InputError(
        Format("--versions {}: expected a list such as 2.7,3.8-3.12 or 3.11+",
               Excerpt(text)));
  }
  RequireKnownPython(*python);
  return *python;
}

std::vector<std::string> PythonsIn(std::string_view item) {
  const size_t dash = item.find('-');
  const int first = KnownPython(item.substr(0, dash));
  const int last = dash != std::string_view::npos
                       ? KnownPython(item.substr(dash + 1))
                   : item.ends_with('+') ? kPythons.back()
                                         : first;
  std::vector<std::string> names;
  for (int python = first; python <= last; ++python) {
    if (python == first || python == last || IsAmong(python, kPythons))
      names.push_back(PythonName(python));
  }
  return names;
}

void AddCases(int python, const Suite::Scope& scope,
              std::vector<CasePtr>& cases) {
  constexpr size_t kValidTables = 120;
  constexpr size_t kMalformedTables = 100;
  const auto add_plain = [&](int32_t size, std::vector<int32_t> offsets) {
    cases.push_back(std::make_shared<TableCase>(
        Request{python, 1, PlainTable(python, size), std::move(offsets)}));
  };
  oracle::Random random(scope.seed * 1000 + python);
  const auto generate = [&](generator::Harm harm, size_t runs) {
    const auto made =
        Generate(python, generator::Scale::kPlausible, harm, runs, random);
    return Request{python, made.first_line, made.table};
  };
  add_plain(2, {0});
  // 3.0 to 3.5 have no vectors of their own.
  for (Recorded& recorded :
       LoadVectors(scope.root, generator::HasWordcode(python) ? python : 207)) {
    recorded.request.python = python;
    cases.push_back(
        Widened(recorded.request, std::make_shared<Origin>(recorded.origin)));
  }
  cases.push_back(Widened({python, 7}));
  for (size_t i = 0; i < kValidTables; ++i)
    cases.push_back(Widened(generate(generator::Harm::kNever, 1 + i / 8)));
  for (size_t i = 0; i < kMalformedTables; ++i) {
    const Request request = generate(generator::Harm::kAlways, 1 + i / 16);
    if (request.ReadModel().damage) cases.push_back(Widened(request));
  }
  // Past the caps that real decoders have had, and past 16 bits.
  for (const int32_t size : {4200, 8400, 66000})
    add_plain(size, {0, size - 2, size});
}

std::vector<CasePtr> TableCases(const Suite::Scope& scope) {
  std::vector<CasePtr> cases;
  for (const std::string& variant : scope.variants)
    AddCases(KnownPython(variant), scope, cases);
  return cases;
}

std::vector<CasePtr> OnEachPythonOfItsFormat(const Case& input,
                                             const Suite::Scope& scope) {
  std::vector<CasePtr> cases;
  for (const std::string& variant : scope.variants) {
    Request request = static_cast<const TableCase&>(input).request();
    const int python = KnownPython(variant);
    if (FirstOfFormat(std::exchange(request.python, python)) !=
        FirstOfFormat(python))
      continue;
    std::erase_if(request.offsets, [&](int32_t offset) {
      return offset % generator::CodeUnit(python) != 0;
    });
    cases.push_back(Widened(request));
  }
  return cases;
}

// The first byte chooses the version.
std::vector<std::string> OnEachPython(const std::string& input) {
  std::vector<std::string> siblings(kPythons.size(),
                                    input.empty() ? "." : input);
  for (size_t i = 0; i < siblings.size(); ++i)
    siblings[i][0] = static_cast<char>(i);
  return siblings;
}

Solver TableSolver(const Planting& planted) {
  const FaultSet faults = FaultsIn(planted);
  return SolverOf(faults == 0 ? AskInBulk : FaultyDecoder(faults));
}

}  // namespace

CasePtr Widened(Request request, std::shared_ptr<const Origin> origin) {
  // A lookup costs the table's size, so past this many only some are asked.
  constexpr size_t kMostOffsets = 300;
  constexpr size_t kSampledRanges = 16;
  const Model model = request.ReadModel();
  const std::vector<int32_t> telling = TellingOffsets(
      model, generator::CodeUnit(request.python), kSampledRanges);
  std::set<int32_t> offsets(telling.begin(), telling.end());
  if (request.offsets.size() <= kMostOffsets)
    offsets.insert(request.offsets.begin(), request.offsets.end());
  request.offsets.assign(
      model.damage ? offsets.lower_bound(0) : offsets.begin(), offsets.end());
  return std::make_shared<TableCase>(request, std::move(origin));
}

Suite MakeSuite() {
  return {.runtime = "Python",
          .variants = PythonsIn("2.7+"),
          .conventions = AllConventions(),
          .questions = QuestionsAbout,
          .cases = TableCases,
          .solver = TableSolver,
          .habits = Habits(),
          .symptoms = {Symptoms().begin(), Symptoms().end()},
          .variants_in = PythonsIn,
          .family_of =
              [](const std::string& variant) {
                return PythonName(FirstOfFormat(KnownPython(variant)));
              },
          .widen = OnEachPythonOfItsFormat,
          .agree =
              [](const std::string& a, const std::string& b) {
                return Agree(ParseAnswer(a).value(), ParseAnswer(b).value());
              },
          .siblings = OnEachPython,
          .samples = 400};
}

}  // namespace plumbline::targets::linetable
