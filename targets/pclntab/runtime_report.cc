#include "targets/pclntab/runtime_report.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace plumbline::targets::pclntab {

RuntimeReport::RuntimeReport(std::string_view text) {
  for (const std::string_view line : Split(text, "\n")) {
    const std::vector<std::string_view> fields = Split(line, "\t");
    const auto number = [&](size_t field, int base) {
      const auto value = field < fields.size()
                             ? ParseNumber<int64_t>(fields[field], base)
                             : std::nullopt;
      if (!value) throw InputError("the runtime printed: " + Excerpt(line));
      return *value;
    };
    starts_.push_back(number(0, 16));
    if (fields.size() == 1) break;
    const auto mark = static_cast<uint64_t>(number(5, 16));
    frames_.push_back({std::string(fields[1]), std::string(fields[2]), mark,
                       number(3, 10), number(4, 10), fields.back() == "true"});
  }
  if (frames_.empty() || starts_.size() == frames_.size()) {
    throw InputError("the runtime's report is cut short");
  }
}

Answer RuntimeReport::At(uint64_t address) const {
  Answer answer;
  while (address >= starts_.front() && address < starts_.back()) {
    const auto after =
        std::upper_bound(starts_.begin(), starts_.end(), address);
    Frame& frame =
        answer.frames.emplace_back(frames_[after - starts_.begin() - 1]);
    std::swap(frame.address, address);
  }
  return answer;
}

Answers RuntimeReport::Sample() const {
  const size_t stride = 1 + starts_.size() / 1000;
  Answers wanted = {{starts_.back(), {}}};
  for (size_t i = 0; i + 1 < starts_.size(); ++i) {
    if (i % stride != 0 &&
        !At(starts_[i]).frames.back().function.starts_with("main."))
      continue;
    for (const uint64_t address : {starts_[i], starts_[i + 1] - 1})
      wanted[address] = At(address);
  }
  return wanted;
}

std::optional<RuntimeReport::Difference> RuntimeReport::FirstDifference(
    ByteView file) const {
  const uint64_t model_step = 1 + (starts_.back() - starts_.front()) / 20'000;
  const Lookup model = OpenWithModel(file);
  const Lookup plain = OpenWithOurs(file);
  const Lookup indexed = OpenWithOurIndex(file);
  for (uint64_t at = starts_.front() - 1; at <= starts_.back(); ++at) {
    const Answer wanted = At(at);
    Verdict finding = Compare(at, plain(at), wanted);
    if (!finding) finding = Compare(at, indexed(at), wanted);
    if (!finding && at % model_step == 0) {
      finding = Compare(at, model(at), wanted);
      if (finding) finding->cause = "the model differs from the runtime";
    }
    if (finding) return Difference{at, *finding};
  }
  return std::nullopt;
}

}  // namespace plumbline::targets::pclntab
