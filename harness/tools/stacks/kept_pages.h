#ifndef HARNESS_TOOLS_STACKS_KEPT_PAGES_H_
#define HARNESS_TOOLS_STACKS_KEPT_PAGES_H_

#include <algorithm>
#include <unordered_map>

#include "plumbline/frames.h"

namespace plumbline::harness {

/// Each page as it was when first read.
class KeptPages final : public frames::Memory {
 public:
  explicit KeptPages(frames::Memory& memory) : memory_(memory) {}

  bool Read(uint64_t address, std::span<uint8_t> out) override {
    constexpr size_t kSize = 4096;
    const auto [page, is_new] = pages_.try_emplace(address / kSize);
    if (is_new) {
      page->second.resize(kSize);
      if (!memory_.Read(address / kSize * kSize, page->second))
        page->second = {};
    }
    if (address % kSize + out.size() > page->second.size())
      return memory_.Read(address, out);
    std::copy_n(&page->second[address % kSize], out.size(), out.begin());
    return true;
  }

 private:
  frames::Memory& memory_;
  std::unordered_map<uint64_t, std::vector<uint8_t>> pages_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_KEPT_PAGES_H_
