// gperftools' CPU profile is a list of machine words and then, as text, the
// process's mappings. The words are a header of five, and for each stack its
// count, its depth and its PCs.
#include <algorithm>
#include <map>

#include "harness/formats/formats.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

// Twice what Linux lets a process have by default. Each may expand "$build".
constexpr size_t kMostMappings = size_t{1} << 17;

class Words {
 public:
  Words(std::string_view bytes, size_t width, bool big_endian)
      : rest_(bytes), width_(width), big_endian_(big_endian) {}

  [[nodiscard]] size_t left() const { return rest_.size() / width_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  uint64_t Next() {
    uint64_t word = 0;
    for (size_t i = 0; i < width_; ++i) {
      word = word << 8 |
             static_cast<uint8_t>(rest_[big_endian_ ? i : width_ - 1 - i]);
    }
    rest_.remove_prefix(width_);
    return word;
  }

 private:
  std::string_view rest_;
  size_t width_;
  bool big_endian_;
};

struct Stack {
  int64_t count = 0;
  std::vector<uint64_t> addresses;
};

// Some old versions wrote every leaf twice. In only some stacks, it is a
// function that has just returned from calling itself.
void DropCopiesOfLeaves(std::vector<Stack>& stacks) {
  for (const auto& [count, addresses] : stacks) {
    if (addresses.size() < 2 || addresses[0] != addresses[1] + 1) return;
  }
  for (auto& [count, addresses] : stacks)
    addresses.erase(addresses.begin() + 1);
}

// A line is as in /proc/PID/maps, or "START-LIMIT: FILE", or "build=PATH",
// which defines "$build". The format says to pass over any other.
void ReadMappings(std::string_view text, pprof::Profile& profile) {
  std::string_view build;
  while (!text.empty() && profile.mappings.size() <= kMostMappings) {
    std::string_view line = TakeWord(text, "\r\n");
    if (Trim(line).starts_with("build=")) build = Trim(line).substr(6, 4096);
    const auto start = ParseHex(TakeWord(line, " \t-"));
    const auto limit = ParseHex(TakeWord(line, " \t-:"));
    if (!start || !limit) continue;
    std::optional<uint64_t> offset = 0;
    if (line.starts_with(':')) {
      line.remove_prefix(1);
    } else {
      if (!Contains(TakeWord(line, " \t"), "x")) continue;
      offset = ParseHex(TakeWord(line, " \t"));
      for (int device_and_inode = 0; device_and_inode < 2; ++device_and_inode)
        TakeWord(line, " \t");
    }
    if (!offset) continue;
    std::string file(Trim(line));
    if (file.starts_with("$build")) file.replace(0, 6, build);
    profile.mappings.push_back(
        {*start, *limit, *offset, AddString(profile, file)});
  }
  const auto main =
      std::ranges::find_if(profile.mappings, [&](const pprof::Mapping& each) {
        return !profile.strings[each.file].empty() &&
               !pprof::IsLibrary(profile.strings[each.file]);
      });
  if (main != profile.mappings.end())
    std::swap(*main, profile.mappings.front());
}

void AddSamples(const std::vector<Stack>& stacks, pprof::Profile& profile) {
  std::map<uint64_t, pprof::Index> by_limit;
  for (pprof::Index i = 0; i < profile.mappings.size(); ++i)
    by_limit.emplace(profile.mappings[i].limit, i);
  std::map<uint64_t, pprof::Index> locations;
  for (const Stack& stack : stacks) {
    pprof::Sample& sample = profile.samples.emplace_back();
    sample.values = {stack.count, stack.count * profile.period};
    for (const uint64_t address : stack.addresses) {
      const auto [entry, is_new] =
          locations.try_emplace(address, locations.size());
      sample.locations.push_back(entry->second);
      if (!is_new) continue;
      const auto in = by_limit.upper_bound(address);
      const bool is_mapped =
          in != by_limit.end() && profile.mappings[in->second].start <= address;
      profile.locations.push_back(
          {is_mapped ? std::optional(in->second) : std::nullopt, address});
    }
  }
}

std::optional<pprof::Error> Convert(Words words, int64_t period,
                                    uint64_t max_records, std::string& bytes) {
  std::vector<Stack> stacks;
  while (!words.rest().empty()) {
    const auto fault = [&, byte = bytes.size() - words.rest().size()](
                           pprof::ErrorKind kind, const char* reason) {
      return pprof::Error{kind, pprof::Record::kSample, stacks.size(),
                          Format("gperftools' sample {} at byte {}: {}",
                                 stacks.size(), byte, reason)};
    };
    const bool has_header = words.left() >= 2;
    const uint64_t count = has_header ? words.Next() : 0;
    const uint64_t depth = has_header ? words.Next() : UINT64_MAX;
    if (depth > words.left())
      return fault(pprof::ErrorKind::kTruncated, "the file is cut short");
    if (count > static_cast<uint64_t>(INT64_MAX / period))
      return fault(pprof::ErrorKind::kOverflow, "its time overflows 64 bits");
    Stack stack = {static_cast<int64_t>(count)};
    // All but the leaf are return addresses, which follow their calls.
    for (uint64_t i = 0; i < depth; ++i)
      stack.addresses.push_back(words.Next() - (i == 0 ? 0 : 1));
    if (count == 0 && stack.addresses == std::vector<uint64_t>{0}) break;
    if (stacks.size() == max_records)
      return fault(pprof::ErrorKind::kTooLarge,
                   "it is past the limit on records");
    stacks.push_back(std::move(stack));
  }
  DropCopiesOfLeaves(stacks);
  pprof::Profile profile = {
      .strings = {"", "samples", "count", "cpu", "nanoseconds"},
      .sample_types = {{1, 2}, {3, 4}},
      .period_type = {3, 4},
      .period = period};
  ReadMappings(words.rest(), profile);
  if (profile.mappings.size() > kMostMappings) {
    return pprof::Error{
        .message =
            Format("it has more than the limit of {} mappings", kMostMappings)};
  }
  AddSamples(stacks, profile);
  return Write(profile, bytes, pprof::Compression::kNone);
}

}  // namespace

std::optional<pprof::Error> ConvertGperftools(std::string& bytes,
                                              const pprof::Limits& limits) {
  for (const size_t width : {8, 4}) {
    for (const bool big_endian : {false, true}) {
      Words words(bytes, width, big_endian);
      if (words.left() < 5 || words.Next() != 0 || words.Next() != 3 ||
          words.Next() != 0)
        continue;
      const uint64_t microseconds = words.Next();
      if (words.Next() != 0 || microseconds == 0 ||
          microseconds > INT64_MAX / 1000)
        continue;
      return Convert(words, static_cast<int64_t>(microseconds * 1000),
                     limits.max_records, bytes);
    }
  }
  return std::nullopt;
}

}  // namespace plumbline::harness
