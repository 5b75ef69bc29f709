// A fuzzer's bytes as a case for the shrinker.
#include <algorithm>
#include <set>

#include "harness/fuzz/triage.h"
#include "support/json_value.h"
#include "targets/engine/shrink.h"

namespace plumbline::harness {
namespace {

using targets::CasePtr;
using targets::Reduction;

class InputBytes : public targets::Case {
 public:
  InputBytes(const targets::Target& target, std::string bytes)
      : target_(target), bytes_(std::move(bytes)) {}

  static const std::string& Of(const Case& input) {
    return static_cast<const InputBytes&>(input).bytes_;
  }

  [[nodiscard]] targets::Verdict Check(
      std::string_view planted) const override {
    return Decoded()->Check(planted);
  }
  [[nodiscard]] std::string Describe() const override {
    return Decoded()->Describe();
  }
  [[nodiscard]] Json ToRegression() const override {
    return Decoded()->ToRegression();
  }

  [[nodiscard]] std::vector<Reduction> Reductions() const override {
    const auto cut_end = [this](size_t first, size_t count) {
      return first + count == bytes_.size() ? With(bytes_.substr(0, first))
                                            : nullptr;
    };
    // Zero is every generator's plainest choice.
    const auto zero = [this](size_t first, size_t count) {
      return With(std::string(bytes_).replace(first, count, count, '\0'));
    };
    return {Drop(std::max<size_t>(target_.records.record_size, 1), SIZE_MAX),
            Drop(2, 1),
            Drop(1, 1),
            {bytes_.size(), cut_end},
            {bytes_.size(), zero}};
  }

 private:
  [[nodiscard]] CasePtr Decoded() const {
    return target_.decode(AsBytes(bytes_));
  }

  [[nodiscard]] CasePtr With(std::string bytes) const {
    if (bytes.empty() || bytes == bytes_) return nullptr;
    return std::make_shared<InputBytes>(target_, std::move(bytes));
  }

  // Takes out up to `most` pieces of `size` bytes from behind the header.
  [[nodiscard]] Reduction Drop(size_t size, size_t most) const {
    const size_t header = std::min(target_.records.header_size, bytes_.size());
    return {(bytes_.size() - header + size - 1) / size,
            [=, this](size_t first, size_t count) -> CasePtr {
              if (count > most) return nullptr;
              return With(std::string(bytes_).erase(header + first * size,
                                                    count * size));
            }};
  }

  const targets::Target& target_;
  std::string bytes_;
};

}  // namespace

std::string ShrinkInput(const targets::Target& target, const std::string& input,
                        const std::function<bool(const std::string&)>& fails,
                        double seconds) {
  std::set<std::string> tried;  // Each try costs a process.
  const CasePtr smallest = targets::Shrink(
      std::make_shared<InputBytes>(target, input),
      [&](const CasePtr& candidate) {
        const std::string& bytes = InputBytes::Of(*candidate);
        return tried.insert(Fingerprint(bytes)).second && fails(bytes);
      },
      seconds);
  return InputBytes::Of(*smallest);
}

}  // namespace plumbline::harness
