#include "targets/pclntab/binary_case.h"

#include <algorithm>
#include <cstring>

#include "support/format.h"
#include "support/json_value.h"
#include "targets/pclntab/planted/faulty_table.h"

namespace plumbline::targets::pclntab {
namespace {

constexpr size_t kLargestFile = size_t{256} << 20;
constexpr size_t kBlock = 16;

// Where the blocks that are not all zeros start.
std::vector<size_t> BlocksInUse(ByteView file) {
  constexpr uint8_t kZeros[kBlock] = {};
  const uint8_t* bytes = file.data();
  std::vector<size_t> blocks;
  for (size_t at = 0, size = file.size(); at < size; at += kBlock) {
    if (std::memcmp(bytes + at, kZeros,
                    size - at < kBlock ? size - at : kBlock) != 0) {
      blocks.push_back(at);
    }
  }
  return blocks;
}

std::string Hex(uint64_t number) { return Format("{:#x}", number); }

// A damaged table's names may be any bytes.
Json ToHexIfNotText(const std::string& name) {
  if (Printable(name) == name) return name;
  return {{"hex", ToHex(AsBytes(name))}};
}

Json ToJson(const Answer& answer) {
  if (!answer.refusal.empty()) return answer.refusal;
  return Map(answer.frames, [](const Frame& frame) -> Json {
    return {{"function", ToHexIfNotText(frame.function)},
            {"file", ToHexIfNotText(frame.file)},
            {"line", frame.line},
            {"start_line", frame.start_line},
            {"address", Hex(frame.address)},
            {"wrapper", frame.wrapper}};
  });
}

Answer ReadAnswer(const JsonView& view) {
  if (view.IsString()) return {{}, view.String()};
  const auto name = [](const JsonView& text) {
    return text.IsString() ? text.String()
                           : std::string(AsText(text["hex"].Hex()));
  };
  Answer answer;
  for (const JsonView& frame : view.Items()) {
    answer.frames.push_back(
        {name(frame["function"]), name(frame["file"]),
         frame["address"].Integer<uint64_t>(), frame["line"].Integer<int64_t>(),
         frame["start_line"].Integer<int64_t>(), frame["wrapper"].Bool()});
  }
  return answer;
}

}  // namespace

std::unique_ptr<Case> BinaryCase::Load(const JsonView& regression) {
  const JsonView input = regression["input"];
  Bytes file(input["size"].Integer<size_t>(kLargestFile));
  for (const JsonView& piece : input["bytes"].Items()) {
    const size_t at = piece["at"].Integer<size_t>(file.size());
    const Bytes bytes = piece["hex"].Hex();
    if (bytes.size() > file.size() - at)
      piece.Fail("it ends past the file's size");
    std::copy(bytes.begin(), bytes.end(), file.data() + at);
  }
  bool whole = false;
  input.Read("whole", whole);
  return std::make_unique<BinaryCase>(file, AnswersIn(regression), true, whole);
}

Answers BinaryCase::AnswersIn(const JsonView& regression) {
  const std::vector<JsonView> addresses =
      regression["input"]["addresses"].Items();
  const std::vector<JsonView> expected = regression["expected"].Items();
  if (addresses.empty() || addresses.size() != expected.size()) {
    regression["expected"].Fail(
        "expected one answer for each address, and some");
  }
  Answers wanted;
  for (size_t i = 0; i < addresses.size(); ++i) {
    wanted[addresses[i].Integer<uint64_t>()] = ReadAnswer(expected[i]);
  }
  return wanted;
}

Verdict BinaryCase::Check(std::string_view planted) const {
  Laws chosen = laws;
  if (stated_ && chosen.OneIn(8)) {
    if (const Verdict finding = pclntab::Check(file_, wanted_, OpenWithModel)) {
      return Finding{"the model differs from the recorded answer",
                     finding->detail};
    }
  }
  const FaultSet faults = FaultsIn<Fault>(PlantedBugs(), PlantingOf(planted));
  return faults == 0 ? CheckOurs(file_, wanted_, chosen)
                     : pclntab::Check(file_, wanted_, FaultyTable(faults));
}

std::string BinaryCase::Describe() const {
  constexpr size_t kShown = 12;
  std::string text = Format("a file of {}, and the answers at {} addresses\n",
                            Counted(file_.size(), "byte"), wanted_.size());
  size_t shown = 0;
  for (const auto& [address, answer] : wanted_) {
    if (shown++ == kShown) break;
    text += Format("{:#x}: {}\n", address, pclntab::Describe(answer));
  }
  return text;
}

Json BinaryCase::ToRegression() const {
  Json pieces = Json::array();
  const std::vector<size_t> blocks = BlocksInUse(file_);
  for (size_t i = 0; i < blocks.size();) {
    const size_t first = blocks[i];
    size_t end = first;
    for (; i < blocks.size() && blocks[i] == end; ++i) end += kBlock;
    const ByteView piece = ByteView(file_).first(std::min(end, file_.size()));
    pieces.push_back({{"at", first}, {"hex", ToHex(piece.subspan(first))}});
  }
  Json addresses = Json::array();
  Json expected = Json::array();
  for (const auto& [address, answer] : wanted_) {
    addresses.push_back(Hex(address));
    expected.push_back(ToJson(answer));
  }
  Json saved = {
      {"input",
       {{"size", file_.size()}, {"bytes", pieces}, {"addresses", addresses}}},
      {"expected", expected}};
  if (whole_) saved["input"]["whole"] = true;
  return saved;
}

std::vector<Reduction> BinaryCase::Reductions() const {
  if (whole_) return {};
  const std::vector<size_t> blocks = BlocksInUse(file_);
  const auto zeroed = [this, blocks](size_t first, size_t count) -> CasePtr {
    auto smaller = std::make_shared<BinaryCase>(*this);
    const size_t end =
        std::min(blocks[first + count - 1] + kBlock, file_.size());
    std::memset(&smaller->file_[blocks[first]], 0, end - blocks[first]);
    return pclntab::Check(smaller->file_, wanted_, OpenWithModel) ? nullptr
                                                                  : smaller;
  };
  return {{blocks.size(), zeroed}};
}

}  // namespace plumbline::targets::pclntab
