#include "decoders/pclntab/module.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "decoders/pclntab/function.h"

namespace plumbline::pclntab::internal {
namespace {

constexpr uint32_t kMagicUpTo115 = 0xfffffffb;
constexpr std::array<Layout, 3> kLayouts = {{
    {0xfffffffa, 8, 0, false, 20, 2, 12},   // Go 1.17
    {0xfffffff0, 4, 38, false, 20, 2, 12},  // 1.18 and 1.19
    {0xfffffff1, 4, 40, true, 16, 0, 4},    // From 1.20
}};
constexpr unsigned kNewestRelease = 27;
constexpr size_t kHeaderSize = 72;
constexpr size_t kTableCount = 5;

// The words of `moduledata`. Each table has a slice of three, from word 1.
constexpr size_t kFunctionsWord = 13;
constexpr size_t kFunctionsAgainWord = 16;
constexpr size_t kBucketsWord = 19;
constexpr size_t kEndWord = 21;
constexpr size_t kTextWord = 22;
constexpr size_t kTypesWord = 37;  // From Go 1.20.
constexpr size_t kFuncdataBaseWordFrom127 = 43;

// The last words that were read from a segment, with relocations applied.
class Window {
 public:
  Window(const Image& image, const Segment& segment)
      : segment_(segment),
        end_(-segment.address % 8),
        relocations_(image.relocations) {
    relocations_ = {
        std::partition_point(relocations_.begin(), relocations_.end(),
                             [&](const Relocation& relocation) {
                               return relocation.address < segment.address;
                             }),
        relocations_.end()};
  }

  /// Moves on by one word. False at the segment's end.
  bool Slide() {
    do {
      if (end_ + 8 > segment_.bytes.size()) return false;
      const uint64_t address = segment_.address + end_;
      auto word = Load<uint64_t>(&segment_.bytes[end_]);
      while (!relocations_.empty() && relocations_[0].address <= address) {
        if (relocations_[0].address == address) word = relocations_[0].value;
        relocations_ = relocations_.subspan(1);
      }
      ring_[count_++ % ring_.size()] = word;
      end_ += 8;
    } while (count_ < kWords);
    return true;
  }

  uint64_t operator[](size_t word) const {
    return ring_[(count_ - kWords + word) % ring_.size()];
  }

  [[nodiscard]] Segment Rest() const {
    const size_t start = end_ - 8 * kWords;
    return {segment_.address + start, segment_.bytes.subspan(start), true};
  }

  [[nodiscard]] Bytes Before() const {
    return segment_.bytes.first(end_ - 8 * kWords);
  }

 private:
  static constexpr size_t kWords = kFunctionsAgainWord + 1;

  const Segment& segment_;
  size_t end_;
  std::span<const Relocation> relocations_;
  std::array<uint64_t, 32> ring_{};
  size_t count_ = 0;
};

// Up to Go 1.15, it began with one slice, and then the address past the header.
bool IsOldModuleData(const Image& image, const Window& words) {
  if (words[3] != words[0] + 16 || words[1] != words[2]) return false;
  const Bytes header = image.From(words[0]);
  return header.size() >= 4 && Load<uint32_t>(&header[0]) == kMagicUpTo115;
}

// A magic number alone may be that of an embedded binary. Only the real header
// has a `moduledata` that agrees on where each table lies.
bool IsModuleData(const Image& image, const Window& words) {
  if (words[kFunctionsWord] != words[kFunctionsAgainWord] ||
      words[0] >= words[1] || words[1] >= words[kFunctionsWord]) {
    return false;
  }
  const Bytes header = image.From(words[0]);
  if (header.size() < kHeaderSize) return false;
  const size_t offsets =
      Load<uint32_t>(&header[0]) == kLayouts[0].magic ? 24 : 32;
  for (size_t table = 0; table < kTableCount; ++table) {
    if (words[1 + 3 * table] - words[0] !=
        Load<uint64_t>(&header[offsets + 8 * table])) {
      return false;
    }
  }
  return true;
}

struct Release {
  unsigned minor;
  const uint8_t* text;  // Such as "go1.27.5".
};

// Linkers put a module's build information shortly before its `moduledata`.
// Any other is that of an embedded binary.
std::optional<Release> FindRelease(Bytes before) {
  constexpr std::string_view kMagic = "\xff Go buildinf:\x08\x02";
  constexpr size_t kLengthAt = 32;
  const std::string_view bytes(reinterpret_cast<const char*>(before.data()),
                               before.size());
  const size_t found = bytes.rfind(kMagic);
  if (found == bytes.npos || bytes.size() - found <= kLengthAt) return {};
  const std::string_view version =
      bytes.substr(found + kLengthAt + 1, before[found + kLengthAt]);
  const size_t at = version.find("go1.");
  if (at == version.npos) return {};
  Release release = {0, &before[found + kLengthAt + 1 + at]};
  const auto parsed = std::from_chars(
      version.data() + at + 4, version.data() + version.size(), release.minor);
  return parsed.ec == std::errc() ? std::optional(release) : std::nullopt;
}

// Go 1.27 moved `go:func.*` and kept the magic number, as a later release may.
// Gives its word, if the release or the words around it show which that is.
std::optional<size_t> FindFuncdataBase(const Layout& layout,
                                       const std::optional<Release>& release,
                                       size_t word_count, auto word) {
  if (layout.magic != kLayouts.back().magic) return layout.funcdata_base_word;
  // From Go 1.26 it lies between the functions and their buckets.
  for (const size_t at :
       {kFuncdataBaseWordFrom127, layout.funcdata_base_word}) {
    if (at < word_count &&
        word(kFunctionsWord) + word(kFunctionsWord + 1) <= word(at) &&
        word(at) <= word(kBucketsWord)) {
      return at;
    }
  }
  // Before that, it and `types` lay between `rodata` and `etypes`. A file that
  // was shrunk for a test may have 0 for any of them.
  const auto is_within = [&](size_t at) {
    const uint64_t rodata = word(kTypesWord + 2);
    const uint64_t etypes = word(kTypesWord + 1);
    return word(at) == 0 ||
           (rodata <= word(at) && (word(at) <= etypes || etypes == 0));
  };
  const bool is_older =
      release ? release->minor < 27
              : is_within(kTypesWord) && is_within(layout.funcdata_base_word);
  return is_older ? std::optional(layout.funcdata_base_word) : std::nullopt;
}

std::optional<Error> ReadStarts(uint64_t text, Module& module) {
  const size_t size = module.layout.reference_size;
  const auto count = Load<uint64_t>(&module.whole[8]);
  if (!Holds(module.functions, size, count, 2 * size)) {
    return module.image.Fault(ErrorKind::kOutOfBounds, &module.whole[8],
                              "more functions are counted than listed");
  }
  const auto entry = [&](size_t at) {
    const uint8_t* stored = &module.functions[at];
    return module.layout.has_pointers()
               ? module.image.Pointer(module.functions_address + at, stored)
               : text + Load<uint32_t>(stored);
  };
  module.first_address = entry(0);
  module.starts.resize(count + 1);
  for (size_t i = 1; i <= count; ++i) {
    const uint64_t start = entry(2 * size * i) - module.first_address;
    if (start < module.starts[i - 1] || start > UINT32_MAX) {
      return module.image.Fault(ErrorKind::kOutOfOrder,
                                &module.functions[2 * size * i],
                                "the functions are out of order");
    }
    module.starts[i] = static_cast<uint32_t>(start);
  }
  return std::nullopt;
}

// The number changes between releases, but this function always has it.
std::optional<uint8_t> FindWrapperId(const Module& module) {
  constexpr char kName[] = "runtime.deferreturn";
  for (size_t i = 0; i + 1 < module.starts.size(); ++i) {
    const Bytes record = RecordOf(module, i);
    if (record.empty()) continue;
    const auto name = Load<uint32_t>(&record[module.layout.reference_size]);
    if (Holds(module.names, name, sizeof kName, 1) &&
        std::memcmp(&module.names[name], kName, sizeof kName) == 0) {
      return record[module.layout.function_id()];
    }
  }
  return std::nullopt;
}

std::optional<Error> ReadTables(const Window& words, Module& module) {
  const Image& image = module.image;
  const std::optional<Release> release = FindRelease(words.Before());
  if (release && release->minor > kNewestRelease) {
    return image.Fault(ErrorKind::kUnsupported, release->text,
                       "it was built with a Go newer than 1.27");
  }
  const Bytes header = image.From(words[0]);
  const auto* layout =
      std::find_if(kLayouts.begin(), kLayouts.end(), [&](const Layout& each) {
        return each.magic == Load<uint32_t>(&header[0]);
      });
  module.quantum = header[6];
  if (layout == kLayouts.end() || header[7] != 8 ||
      (module.quantum != 1 && module.quantum != 4)) {
    return image.Fault(ErrorKind::kUnsupported, header.data(),
                       "its Go table is not one of Go 1.17 to 1.27");
  }
  module.layout = *layout;

  const Segment data = words.Rest();
  if (data.bytes.size() / 8 <=
      std::max(kTextWord, layout->funcdata_base_word)) {
    return image.Fault(ErrorKind::kOutOfBounds, data.bytes.data(),
                       "moduledata runs past its segment");
  }
  const auto pointer = [&](size_t word) {
    return image.Pointer(data.address + 8 * word, &data.bytes[8 * word]);
  };
  const std::optional<size_t> base_word =
      FindFuncdataBase(*layout, release, data.bytes.size() / 8, pointer);
  if (!base_word) {
    return image.Fault(ErrorKind::kUnsupported, data.bytes.data(),
                       "its moduledata is not laid out as in Go 1.17 to 1.27");
  }
  module.funcdata_base = pointer(*base_word);
  module.functions_address = words[kFunctionsWord];

  const uint64_t last = module.functions_address - words[0];
  if (!Holds(header, last, words[kFunctionsWord + 1], 1)) {
    return image.Fault(ErrorKind::kOutOfBounds, header.data(),
                       "the Go table runs past its segment");
  }
  size_t end = last + words[kFunctionsWord + 1];
  module.whole = header.first(std::max(end, kHeaderSize));
  size_t word = kFunctionsWord;
  for (Bytes* table : {&module.functions, &module.values, &module.files,
                       &module.units, &module.names}) {
    const uint64_t start = words[word] - words[0];
    if (start > end) {
      return image.Fault(ErrorKind::kOutOfOrder, header.data(),
                         "the parts of the Go table are out of order");
    }
    *table = header.subspan(start, end - start);
    end = start;
    word -= word > 1 ? 3 : 0;
  }
  // The header's own `textStart` is 0 from Go 1.26.
  if (auto error = ReadStarts(pointer(kTextWord), module)) return error;
  // If a linker moves parts of the code apart, offsets need `textsectmap`. No
  // release does so on these processors, and the code's end would show it.
  if (const uint64_t stated = pointer(kEndWord);
      stated != 0 && stated != module.first_address + module.starts.back()) {
    return image.Fault(ErrorKind::kUnsupported, &data.bytes[8 * kEndWord],
                       "its Go code does not end where its table says, as if "
                       "it were in several sections");
  }
  module.wrapper_id = FindWrapperId(module);
  module.lacks_runtime = image.needs_libraries && !module.wrapper_id;
  return std::nullopt;
}

}  // namespace

std::optional<Error> Module::Open(Bytes file) {
  if (auto error = image.Open(file)) return error;
  // In a position-independent file, large tables come before the variables.
  for (auto segment = image.segments.rbegin(); segment != image.segments.rend();
       ++segment) {
    if (!segment->writable) continue;
    for (Window words(image, *segment); words.Slide();) {
      if (IsModuleData(image, words)) return ReadTables(words, *this);
      if (IsOldModuleData(image, words)) {
        return image.Fault(ErrorKind::kUnsupported, image.From(words[0]).data(),
                           "it was built with Go 1.15 or earlier");
      }
    }
  }
  if (image.packed != nullptr) {
    return image.Fault(ErrorKind::kUnsupported, image.packed,
                       "its relocations are packed (Android's form, or CREL), "
                       "which hides any Go table; link it without "
                       "--pack-dyn-relocs=android");
  }
  return Error{ErrorKind::kNoTable, 0, "it has no Go table"};
}

std::optional<size_t> Module::FunctionAt(uint64_t address) const {
  const uint64_t offset = address - first_address;
  if (offset >= starts.back()) return std::nullopt;
  // Without branches, as the processor could not predict them.
  size_t found = 0;
  for (size_t count = starts.size(); count > 1; count -= count / 2) {
    found += starts[found + count / 2] <= offset ? count / 2 : 0;
  }
  return found;
}

}  // namespace plumbline::pclntab::internal
