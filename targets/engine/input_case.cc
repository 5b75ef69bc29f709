#include "targets/engine/input_case.h"

#include <algorithm>

#include "support/files.h"
#include "support/json_value.h"

namespace plumbline::targets {

Json InputCase::ToRegression() const { return Decoded()->ToRegression(); }

std::vector<Reduction> InputCase::Reductions() const {
  const auto with = [this](std::string bytes) -> CasePtr {
    if (bytes.empty() || bytes == bytes_) return nullptr;
    return std::make_shared<InputCase>(target_, std::move(bytes));
  };
  const size_t header = std::min(target_.records.header_size, bytes_.size());
  // Takes out up to `most` pieces of `size` bytes from behind the header.
  const auto drop = [=, this](size_t size, size_t most) -> Reduction {
    return {(bytes_.size() - header + size - 1) / size,
            [=, this](size_t first, size_t count) {
              return count > most ? nullptr
                                  : with(std::string(bytes_).erase(
                                        header + first * size, count * size));
            }};
  };
  const auto cut_end = [=, this](size_t first, size_t count) {
    return first + count == bytes_.size() ? with(bytes_.substr(0, first))
                                          : nullptr;
  };
  // Zero is every generator's plainest choice.
  const auto zero = [=, this](size_t first, size_t count) {
    return with(std::string(bytes_).replace(first, count, count, '\0'));
  };
  return {drop(std::max<size_t>(target_.records.record_size, 1), SIZE_MAX),
          drop(2, 1),
          drop(1, 1),
          {bytes_.size(), cut_end},
          {bytes_.size(), zero}};
}

std::vector<CasePtr> SeedCases(const std::string& root,
                               const std::vector<std::string>& targets) {
  std::vector<CasePtr> cases;
  for (const SubjectTarget& each : Map(targets, FindTarget)) {
    for (const std::string& path : ListFiles(each.SeedFolder(root)))
      cases.push_back(
          std::make_shared<InputCase>(*each.target, ReadFile(path)));
  }
  return cases;
}

}  // namespace plumbline::targets
