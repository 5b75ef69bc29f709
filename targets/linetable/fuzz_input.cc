#include "targets/linetable/fuzz_input.h"

#include <algorithm>

#include "targets/linetable/check.h"

namespace plumbline::targets::linetable {
namespace {

using oracle::Choices;
using oracle::linetable::Scale;

FuzzInput Complete(FuzzInput input, int step) {
  input.model = input.request.ReadModel();
  // A lookup costs the table's size, so a large table gets fewer.
  const size_t ranges =
      std::clamp<size_t>(1024 / (input.request.table.size() + 1), 2, 12);
  input.request.offsets = TellingOffsets(input.model, step, ranges);
  return input;
}

FuzzInput Raw(int python, Scale scale, Choices choices) {
  const int32_t first_line = ChooseFirstLine(scale, choices);
  const ByteView table = choices.Take();
  return {{python, first_line, Bytes(table.begin(), table.end())}};
}

FuzzInput Structured(int python, Scale scale, Choices choices) {
  oracle::linetable::Generated generated =
      Generate(python, scale, oracle::linetable::Harm::kSometimes, choices);
  return {{python, generated.first_line, std::move(generated.table)},
          {},
          std::move(generated.runs)};
}

FuzzInput WithExtremeOffsets(FuzzInput input) {
  input = Complete(std::move(input), 1);
  input.request.offsets.push_back(INT32_MAX);
  return input;
}

}  // namespace

FuzzInput ReadRawInput(int python, ByteView input) {
  return WithExtremeOffsets(Raw(python, Scale::kExtreme, Choices(input)));
}

FuzzInput ReadStructuredInput(int python, ByteView input) {
  return WithExtremeOffsets(
      Structured(python, Scale::kExtreme, Choices(input)));
}

FuzzInput ReadKitInput(ByteView input) {
  // Sixteen slots, so that later versions can take the spare ones.
  Choices choices(input);
  const int python = choices.OneOf({312, 207, 306, 307, 308, 309, 310, 311, 313,
                                    314, 315, 207, 310, 310, 309, 312});
  const bool raw = choices.Below(2) == 1;
  FuzzInput read = raw ? Raw(python, Scale::kPlausible, choices)
                       : Structured(python, Scale::kPlausible, choices);
  if (raw && python == 310) {
    // A decoder may count code units, so no range may end inside one.
    Bytes& table = read.request.table;
    for (size_t i = 0; i < table.size(); i += 2) table[i] &= 0xfe;
  }
  return Complete(std::move(read), oracle::linetable::CodeUnit(python));
}

Verdict CheckRoundTrip(const FuzzInput& input) {
  int64_t start = 0;
  for (const oracle::linetable::Run& run : input.runs) {
    for (const int64_t offset : {start, start + run.width - 1}) {
      const Range* range = input.model.Find(offset);
      if (range != nullptr && range->place == run.place) continue;
      return Finding{
          "the model does not read what the encoder wrote",
          ExplainCommand(input.request, static_cast<int32_t>(offset))};
    }
    start += run.width;
  }
  return std::nullopt;
}

}  // namespace plumbline::targets::linetable
