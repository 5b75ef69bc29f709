#include "decoders/pclntab/image.h"

#include <algorithm>

namespace plumbline::pclntab::internal {
namespace {

constexpr uint32_t kElfMagic = 0x464c457f;
constexpr uint16_t kLittleEndian64 = 0x0102;
constexpr uint16_t kAmd64 = 62;
constexpr uint16_t kArm64 = 183;
constexpr size_t kElfHeaderSize = 64;
constexpr size_t kProgramHeaderSize = 56;
constexpr size_t kDynamicEntrySize = 16;
constexpr size_t kRelocationSize = 24;

template <typename T>
void SortByAddress(std::vector<T>& items) {
  const auto less = [](const T& a, const T& b) {
    return a.address < b.address;
  };
  if (std::is_sorted(items.begin(), items.end(), less)) return;
  std::stable_sort(items.begin(), items.end(), less);
}

template <typename T>
const T* LastAtOrBelow(const std::vector<T>& items, uint64_t address) {
  const auto after = std::partition_point(
      items.begin(), items.end(),
      [&](const T& item) { return item.address <= address; });
  return after == items.begin() ? nullptr : &after[-1];
}

std::optional<Error> ReadRelocations(Bytes dynamic, uint32_t relative_type,
                                     Image& image) {
  constexpr uint64_t kNeededTag = 1;  // DT_NEEDED
  constexpr uint64_t kTableTag = 7;   // DT_RELA
  constexpr uint64_t kSizeTag = 8;    // DT_RELASZ
  // RELR and REL, packed or not, leave the values in place. These two do not.
  constexpr uint64_t kAndroidTag = 0x60000011;  // DT_ANDROID_RELA
  constexpr uint64_t kCompactTag = 0x40000026;  // DT_CREL
  Bytes table;
  uint64_t count = 0;
  for (size_t at = 0; Holds(dynamic, at, 1, kDynamicEntrySize);
       at += kDynamicEntrySize) {
    const auto tag = Load<uint64_t>(&dynamic[at]);
    const auto value = Load<uint64_t>(&dynamic[at + 8]);
    if (tag == 0) break;
    image.needs_libraries |= tag == kNeededTag;
    if (tag == kTableTag) table = image.From(value);
    if (tag == kSizeTag) count = value / kRelocationSize;
    if (tag == kAndroidTag || tag == kCompactTag) image.packed = &dynamic[at];
  }
  if (!Holds(table, 0, count, kRelocationSize)) {
    return image.Fault(ErrorKind::kOutOfBounds, dynamic.data(),
                       "the relocations are outside the file");
  }
  image.relocations.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* entry = &table[i * kRelocationSize];
    if (Load<uint32_t>(entry + 8) != relative_type) continue;
    image.relocations.push_back(
        {Load<uint64_t>(entry), Load<uint64_t>(entry + 16)});
  }
  SortByAddress(image.relocations);
  return std::nullopt;
}

}  // namespace

std::optional<Error> Image::Open(Bytes whole_file) {
  constexpr uint32_t kLoad = 1;
  constexpr uint32_t kDynamic = 2;
  constexpr uint32_t kWritable = 2;
  file = whole_file;
  if (file.size() < kElfHeaderSize || Load<uint32_t>(&file[0]) != kElfMagic) {
    return Error{ErrorKind::kNotElf, 0, "it is not an ELF file"};
  }
  const auto machine = Load<uint16_t>(&file[18]);
  if (Load<uint16_t>(&file[4]) != kLittleEndian64 ||
      (machine != kAmd64 && machine != kArm64)) {
    return Error{ErrorKind::kUnsupported, 18, "it is not for amd64 or arm64"};
  }
  const auto first = Load<uint64_t>(&file[32]);
  const auto count = Load<uint16_t>(&file[56]);
  if (!Holds(file, first, count, kProgramHeaderSize)) {
    return Error{ErrorKind::kTruncated, 32,
                 "the file ends before its program headers do"};
  }

  Bytes dynamic;
  uint64_t writable_size = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* header = &file[first + i * kProgramHeaderSize];
    const auto type = Load<uint32_t>(header);
    const auto offset = Load<uint64_t>(header + 8);
    const auto size = Load<uint64_t>(header + 32);
    if ((type != kLoad && type != kDynamic) || size == 0) continue;
    if (!Holds(file, offset, size, 1)) {
      return Fault(ErrorKind::kTruncated, header,
                   "the file ends before a segment does");
    }
    if (type == kDynamic) {
      dynamic = file.subspan(offset, size);
      continue;
    }
    const bool writable = (Load<uint32_t>(header + 4) & kWritable) != 0;
    segments.push_back(
        {Load<uint64_t>(header + 16), file.subspan(offset, size), writable});
    // These are searched, so overlaps would multiply the time.
    writable_size += writable ? size : 0;
    if (writable_size > file.size()) {
      return Fault(ErrorKind::kOutOfBounds, header,
                   "the writable segments overlap");
    }
  }
  SortByAddress(segments);
  return ReadRelocations(dynamic, machine == kAmd64 ? 8 : 1027, *this);
}

Bytes Image::From(uint64_t address) const {
  const Segment* segment = LastAtOrBelow(segments, address);
  if (segment == nullptr) return {};
  return segment->bytes.subspan(
      std::min<uint64_t>(address - segment->address, segment->bytes.size()));
}

uint64_t Image::Pointer(uint64_t address, const uint8_t* stored) const {
  const Relocation* relocation = LastAtOrBelow(relocations, address);
  return relocation != nullptr && relocation->address == address
             ? relocation->value
             : Load<uint64_t>(stored);
}

}  // namespace plumbline::pclntab::internal
