#include "targets/pclntab/check.h"

#include "support/format.h"

namespace plumbline::targets::pclntab {
namespace {

const char* CauseOf(const Answer& got, const Answer& wanted) {
  if (got.refusal != wanted.refusal) {
    if (got.refusal.empty()) return "bad file accepted";
    return wanted.refusal.empty() ? "good file refused" : "wrong refusal";
  }
  const std::vector<Frame>& shown = got.frames;
  const std::vector<Frame>& frames = wanted.frames;
  if (shown.empty()) return "no function";
  if (frames.empty()) return "function where there is none";
  if (shown.size() != frames.size())
    return shown.size() < frames.size() ? "missing frame" : "extra frame";
  const auto same = [](const Frame& a, const Frame& b) {
    return a.function == b.function && (a.file == "?" || b.file == "?" ||
                                        (a.file == b.file && a.line == b.line));
  };
  if (!std::equal(shown.begin(), shown.end(), frames.begin(), same) &&
      std::equal(shown.rbegin(), shown.rend(), frames.begin(), same))
    return "outermost frame first";
  const auto [its, right] =
      std::mismatch(shown.begin(), shown.end(), frames.begin());
  if (its->function != right->function) return "wrong function";
  if (its->file != right->file) return "wrong file";
  if (its->line != right->line)
    return its == shown.begin() ? "wrong line"
                                : "wrong line in an inline parent";
  if (its->start_line != right->start_line) return "wrong start line";
  return its->wrapper != right->wrapper ? "wrong wrapper flag" : "wrong mark";
}

}  // namespace

std::string Describe(const Answer& answer) {
  if (!answer.refusal.empty()) return answer.refusal;
  std::vector<std::string> parts;
  for (const Frame& frame : answer.frames) {
    parts.push_back(Format("{} {}:{} (from {}, at {:#x}{})", frame.function,
                           frame.file, frame.line, frame.start_line,
                           frame.address, frame.wrapper ? ", wrapper" : ""));
  }
  return parts.empty() ? "no function" : Excerpt(Join(parts, " < "), 600);
}

Verdict Compare(uint64_t address, const Answer& got, const Answer& wanted) {
  if (got == wanted) return std::nullopt;
  return Finding{CauseOf(got, wanted),
                 Format("at {:#x}\n  got    {}\n  wanted {}", address,
                        Describe(got), Describe(wanted))};
}

Verdict Check(ByteView file, const Answers& wanted,
              const Implementation& open) {
  const Lookup lookup = open(file);
  for (const auto& [address, answer] : wanted) {
    Verdict finding = Compare(address, lookup(address), answer);
    if (finding && !IsPassedOver(finding->cause)) return finding;
  }
  return std::nullopt;
}

Lookup OpenWithModel(ByteView file) {
  return [model = oracle::pclntab::Model(file)](uint64_t address) {
    return model.At(address);
  };
}

Answers AskModel(ByteView file) {
  constexpr size_t kMostFunctions = 8;
  const oracle::pclntab::Model model(file);
  const std::vector<uint64_t>& entries = model.entries();
  Answers answers = {{0, {}}};
  for (size_t i = 0; i < entries.size();
       i += 1 + entries.size() / kMostFunctions) {
    for (const int step : {-1, 0, 1, 4, 9}) answers[entries[i] + step];
  }
  for (auto& [address, answer] : answers) answer = model.At(address);
  return answers;
}

}  // namespace plumbline::targets::pclntab
