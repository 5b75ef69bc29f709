#include "targets/frames/image.h"

#include <algorithm>

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::targets::frames {
namespace {

// Gives `visit` each piece of a range that lies in one page.
void ForEachPiece(uint64_t address, size_t size, auto visit) {
  for (size_t done = 0; done < size;) {
    const size_t skip = (address + done) % kPage;
    const size_t length = std::min(size - done, kPage - skip);
    visit((address + done) / kPage, skip, done, length);
    done += length;
  }
}

}  // namespace

bool Pages::Read(uint64_t address, std::span<uint8_t> out) {
  if (!pages.contains(address / kPage)) return false;
  std::fill(out.begin(), out.end(), 0);
  ForEachPiece(address, out.size(),
               [&](uint64_t number, size_t skip, size_t done, size_t length) {
                 const auto page = pages.find(number);
                 if (page == pages.end() || skip >= page->second.size()) return;
                 std::copy_n(&page->second[skip],
                             std::min(length, page->second.size() - skip),
                             &out[done]);
               });
  return true;
}

void Pages::Put(uint64_t address, std::span<const uint8_t> bytes) {
  ForEachPiece(address, bytes.size(),
               [&](uint64_t number, size_t skip, size_t done, size_t length) {
                 std::vector<uint8_t>& page = pages[number];
                 page.resize(std::max(page.size(), skip + length));
                 std::copy_n(&bytes[done], length, &page[skip]);
               });
}

std::deque<Moment> ParseImage(std::string_view text) {
  std::deque<Moment> moments;
  Pages* pages = nullptr;
  size_t number = 0;
  for (std::string_view line : SplitLines(text)) {
    ++number;
    const std::string_view word = TakeWord(line, " ");
    const auto reads = ParseNumber<size_t>(Trim(line));
    const auto address = ParseNumber<uint64_t>(word, 16);
    if (word == "sample") {
      pages = &moments.emplace_back().first;
    } else if (word == "after" && reads && pages != nullptr) {
      moments.back().changes_after = *reads;
      pages = &moments.back().later;
    } else if (const auto bytes = FromHex(Trim(line));
               address && bytes && pages != nullptr) {
      pages->Put(*address, *bytes);
    } else if (!word.empty()) {
      throw InputError(
          Format("the image, line {}: expected 'sample', and then 'ADDRESS "
                 "BYTES' or 'after READS'",
                 number));
    }
  }
  if (moments.empty()) throw InputError("the image has no sample");
  return moments;
}

std::string ImageLines(uint64_t address, std::span<const uint8_t> bytes) {
  std::string text;
  // Long objects are mostly zeros, but each of their pages must be listed.
  ForEachPiece(
      address, bytes.size(), [&](uint64_t, size_t, size_t done, size_t length) {
        const uint8_t* piece = bytes.data();
        while (length > 1 && piece[done + length - 1] == 0) --length;
        for (; length > 1 && piece[done] == 0; --length) ++done;
        text +=
            Format("{:x} {}\n", address + done, ToHex({piece + done, length}));
      });
  return text;
}

}  // namespace plumbline::targets::frames
