// Copies of the pages that one step of a walk has needed lately.
#ifndef DECODERS_FRAMES_LINUX_PAGE_SET_H_
#define DECODERS_FRAMES_LINUX_PAGE_SET_H_

#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace plumbline::frames {

/// Every Linux page is a whole number of these.
inline constexpr uint64_t kPageSize = 4096;

struct Page {
  enum class State : uint8_t { kStale, kFresh, kUnreadable };

  uint64_t address = 0;
  uint64_t used_in = 0;
  State state = State::kStale;
  std::array<uint8_t, kPageSize> bytes;
};

class PageSet {
 public:
  /// Marks every page stale, forgets those that are no longer worth fetching,
  /// and appends the others to `plan`, by address.
  void Plan(std::vector<Page*>& plan) {
    ++round_;
    for (auto it = pages_.begin(); it != pages_.end();) {
      Page& page = it->second;
      if (page.state == Page::State::kUnreadable ||
          round_ - page.used_in > kRoundsKept) {
        RecentAt(page.address) = nullptr;
        it = pages_.erase(it);
      } else {
        page.state = Page::State::kStale;
        plan.push_back(&page);
        ++it;
      }
    }
  }

  /// The page that starts at `address`, or null if the set is full.
  Page* Use(uint64_t address) {
    Page*& page = RecentAt(address);
    if (page == nullptr || page->address != address) {
      if (pages_.size() >= kMostPages && !pages_.contains(address)) {
        return nullptr;
      }
      page = &pages_[address];
      page->address = address;
    }
    page->used_in = round_;
    return page;
  }

 private:
  // Fetching a page along with others costs a fraction of a call of its own.
  static constexpr uint64_t kRoundsKept = 16;
  static constexpr size_t kMostPages = 32768;

  Page*& RecentAt(uint64_t address) {
    return recent_[address / kPageSize % recent_.size()];
  }

  std::map<uint64_t, Page> pages_;
  std::array<Page*, 2048> recent_{};  // Saves most searches of the map.
  uint64_t round_ = 0;
};

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_PAGE_SET_H_
