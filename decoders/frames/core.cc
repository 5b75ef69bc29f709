#include <algorithm>

#include "cursor.h"
#include "plumbline/frames_core.h"

namespace plumbline::frames {
namespace {

// From the ELF specification and Linux's core format. <elf.h> is not standard.
constexpr uint32_t kElfMagic = 0x464c457f;
constexpr uint16_t kLittleEndian64 = 0x0102;
constexpr uint16_t kCoreType = 4;
constexpr uint16_t kCountIsElsewhere = 0xffff;
constexpr uint64_t kCountInSection = 44;
constexpr uint32_t kLoadSegment = 1;
constexpr uint32_t kNoteSegment = 4;
constexpr uint32_t kStatusNote = 1;
constexpr uint64_t kIdInStatus = 32;
constexpr uint64_t kRegistersInStatus = 112;
constexpr uint32_t kProcessNote = 3;
constexpr uint64_t kIdInProcess = 24;
constexpr uint32_t kAuxvNote = 6;
constexpr uint32_t kFileNote = 0x46494c45;
constexpr uint64_t kEntryPointTag = 9;

struct FileHeader {
  uint32_t magic;
  uint16_t class_and_order;
  uint8_t rest_of_identity[10];
  uint16_t type;
  uint16_t machine;
  uint32_t version;
  uint64_t entry;
  uint64_t segments_offset;
  uint64_t sections_offset;
  uint32_t flags;
  uint16_t header_size;
  uint16_t segment_size;
  uint16_t segment_count;
  uint16_t section_fields[3];
};

struct SegmentHeader {
  uint32_t type;
  uint32_t flags;
  uint64_t offset;
  uint64_t address;
  uint64_t physical_address;
  uint64_t file_size;
  uint64_t memory_size;
  uint64_t alignment;
};

uint64_t SaturatingAdd(uint64_t a, uint64_t b) {
  return a + std::min(b, UINT64_MAX - a);
}

uint64_t Padded(uint32_t size) { return (uint64_t{size} + 3) / 4 * 4; }

// The bytes that `file` has of [offset, offset + size).
std::span<const uint8_t> Slice(std::span<const uint8_t> file, uint64_t offset,
                               uint64_t size = UINT64_MAX) {
  file = file.subspan(std::min<uint64_t>(offset, file.size()));
  return file.first(std::min<uint64_t>(size, file.size()));
}

KernelThread ThreadIn(std::span<const uint8_t> status) {
  KernelThread thread;
  thread.id = thread.own_id =
      Cursor(Slice(status, kIdInStatus)).Take<int32_t>();
  // One word follows the registers.
  for (Cursor words(Slice(status, kRegistersInStatus));
       words.rest().size() > 8;)
    thread.registers.push_back(words.Take<uint64_t>());
  return thread;
}

// Sorts by address, and returns false if any two overlap.
template <typename Range>
bool SortApart(std::vector<Range>& ranges) {
  std::sort(ranges.begin(), ranges.end(),
            [](const Range& a, const Range& b) { return a.start < b.start; });
  return std::adjacent_find(ranges.begin(), ranges.end(),
                            [](const Range& a, const Range& b) {
                              return a.end > b.start;
                            }) == ranges.end();
}

template <typename Range>
const Range* Covering(const std::vector<Range>& ranges, uint64_t address) {
  const auto after = std::partition_point(
      ranges.begin(), ranges.end(),
      [&](const Range& range) { return range.start <= address; });
  return after != ranges.begin() && address < (after - 1)->end ? &*(after - 1)
                                                               : nullptr;
}

template <typename Range>
std::span<const uint8_t> Rest(const Range& range, uint64_t address,
                              std::span<const uint8_t> file) {
  return Slice(file, SaturatingAdd(range.file_offset, address - range.start),
               range.end - address);
}

}  // namespace

std::optional<CoreImage> CoreImage::Parse(std::span<const uint8_t> file,
                                          std::string& why_not) {
  const auto refuse = [&](const std::string& reason) {
    why_not = reason;
    return std::nullopt;
  };
  const std::string cut = "the core is cut short: it ends at byte " +
                          std::to_string(file.size()) + ", before the end of ";
  if (Cursor(file).Take<uint32_t>() != kElfMagic) {
    return refuse("not an ELF file; if it is a compressed core, unpack it");
  }
  if (file.size() < sizeof(FileHeader)) return refuse(cut + "its header");
  const auto header = Cursor(file).Take<FileHeader>();
  if (header.class_and_order != kLittleEndian64) {
    return refuse("only 64-bit little-endian cores are supported");
  }
  if (header.type != kCoreType) return refuse("an ELF file, but not a core");

  uint32_t count = header.segment_count;
  if (count == kCountIsElsewhere) {
    Cursor section(
        Slice(file, SaturatingAdd(header.sections_offset, kCountInSection)));
    count = section.Take<uint32_t>();
    if (section.cut()) return refuse(cut + "its count of segments");
  }
  CoreImage image;
  image.file_ = file;
  image.machine_ = header.machine;
  Cursor segments(Slice(file, header.segments_offset));
  uint64_t note_bytes = 0;
  for (; count > 0; --count) {
    const auto segment = segments.Take<SegmentHeader>();
    if (segments.cut()) return refuse(cut + "its list of segments");
    if (segment.file_size == 0) continue;
    const uint64_t end = SaturatingAdd(segment.offset, segment.file_size);
    image.full_size_ = std::max(image.full_size_, end);
    if (segment.type == kLoadSegment) {
      image.segments_.push_back(
          {segment.address, SaturatingAdd(segment.address, segment.file_size),
           segment.offset});
    } else if (segment.type == kNoteSegment) {
      if (end > file.size()) return refuse(cut + "its notes");
      // Segments that overlap could make us parse the same notes many times.
      note_bytes += segment.file_size;
      if (note_bytes > file.size() ||
          !image.ParseNotes(Slice(file, segment.offset, segment.file_size))) {
        return refuse("the core's notes at byte " +
                      std::to_string(segment.offset) + " are damaged");
      }
    }
  }
  if (!SortApart(image.segments_) || !SortApart(image.mappings_)) {
    return refuse("the core is damaged: its address ranges overlap");
  }
  return image;
}

bool CoreImage::ParseNotes(std::span<const uint8_t> notes) {
  Cursor cursor(notes);
  const size_t earlier_threads = threads_.size();
  int32_t pid = 0;
  while (!cursor.rest().empty()) {
    const auto name_size = cursor.Take<uint32_t>();
    const auto size = cursor.Take<uint32_t>();
    const auto type = cursor.Take<uint32_t>();
    cursor.TakeBytes(Padded(name_size));
    const std::span<const uint8_t> note = cursor.TakeBytes(Padded(size));
    if (cursor.cut()) return false;
    if (type == kFileNote && !ParseMappings(note)) return false;
    if (type == kStatusNote) threads_.push_back(ThreadIn(note));
    if (type == kProcessNote)
      pid = Cursor(Slice(note, kIdInProcess)).Take<int32_t>();
    if (type != kAuxvNote) continue;
    for (Cursor pairs(note); !pairs.rest().empty();) {
      const auto tag = pairs.Take<uint64_t>();
      const auto value = pairs.Take<uint64_t>();
      if (tag == kEntryPointTag) entry_point_ = value;
    }
  }
  for (KernelThread& thread : std::span(threads_).subspan(earlier_threads))
    thread.secondary = pid != 0 && thread.id != pid;
  return true;
}

bool CoreImage::ParseMappings(std::span<const uint8_t> note) {
  constexpr uint64_t kRangeSize = 24;
  Cursor names(note);
  const auto count = names.Take<uint64_t>();
  const auto page_size = names.Take<uint64_t>();
  if (count > names.rest().size() / kRangeSize) return false;
  Cursor ranges(names.TakeBytes(count * kRangeSize));
  for (uint64_t i = 0; i < count; ++i) {
    Mapping& mapping = mappings_.emplace_back();
    mapping.start = ranges.Take<uint64_t>();
    mapping.end = ranges.Take<uint64_t>();
    mapping.file_offset = ranges.Take<uint64_t>() * page_size;
    while (const char c = names.Take<char>()) mapping.path += c;
  }
  return !names.cut();
}

void CoreImage::Supply(const std::string& path, std::span<const uint8_t> file) {
  supplied_[path] = file;
}

const std::vector<Mapping>& CoreImage::mappings() const { return mappings_; }

uint64_t CoreImage::entry_point() const { return entry_point_; }

std::optional<std::string> CoreImage::Shortfall() const {
  if (full_size_ <= file_.size()) return std::nullopt;
  return "the core is cut short: it has " + std::to_string(file_.size()) +
         " of its " + std::to_string(full_size_) + " bytes";
}

std::span<const uint8_t> CoreImage::BytesFrom(uint64_t address) const {
  // What was dumped had changed, so the mapped file cannot stand in for it even
  // where the core is cut.
  if (const Segment* segment = Covering(segments_, address)) {
    return Rest(*segment, address, file_);
  }
  const Mapping* mapping = Covering(mappings_, address);
  if (mapping == nullptr) return {};
  const auto file = supplied_.find(mapping->path);
  if (file == supplied_.end()) return {};
  // Stop at the next dumped byte.
  const auto next = std::partition_point(
      segments_.begin(), segments_.end(),
      [&](const Segment& segment) { return segment.start <= address; });
  return Slice(Rest(*mapping, address, file->second), 0,
               next == segments_.end() ? UINT64_MAX : next->start - address);
}

std::vector<Region> CoreImage::Heap() const {
  std::vector<Region> regions;
  regions.reserve(segments_.size());
  for (const Segment& segment : segments_) {
    regions.push_back(
        {segment.start, segment.start + BytesFrom(segment.start).size()});
  }
  return regions;
}

bool CoreImage::Read(uint64_t address, std::span<uint8_t> out) {
  while (!out.empty()) {
    const auto bytes = Slice(BytesFrom(address), 0, out.size());
    if (bytes.empty()) return false;
    std::copy(bytes.begin(), bytes.end(), out.begin());
    address += bytes.size();
    out = out.subspan(bytes.size());
  }
  return true;
}

}  // namespace plumbline::frames
