#include "oracles/pclntab/model.h"

#include <algorithm>
#include <set>

namespace plumbline::oracle::pclntab {
namespace {

struct Refusal {
  const char* word;
};

void Require(bool holds, const char* otherwise = "malformed") {
  if (!holds) throw Refusal{otherwise};
}

constexpr uint64_t kNone = 0xffffffff;

// The N of "go1.N" in the last build information among `bytes`.
std::optional<uint64_t> StatedRelease(std::span<const uint8_t> bytes) {
  const std::string all(bytes.begin(), bytes.end());
  const size_t start = all.rfind("\377 Go buildinf:\10\2");
  if (start == std::string::npos || start + 33 > all.size()) return {};
  const std::string version = all.substr(start + 33, bytes[start + 32]);
  std::optional<uint64_t> minor;
  for (size_t i = std::min(version.find("go1."), version.size()) + 4;
       i < version.size() && version[i] >= '0' && version[i] <= '9'; ++i) {
    minor = minor.value_or(0) * 10 + (version[i] - '0');
    if (*minor > kNone) return {};
  }
  return minor;
}

}  // namespace

Model::Area Model::Area::Part(uint64_t offset, uint64_t size) const {
  Require(offset <= bytes.size() && size <= bytes.size() - offset);
  return {bytes.subspan(offset, size), address + offset};
}

Model::Area Model::Area::From(uint64_t offset) const {
  return Part(offset, bytes.size() - offset);
}

uint64_t Model::Area::Number(uint64_t offset, size_t width) const {
  const std::span<const uint8_t> digits = Part(offset, width).bytes;
  uint64_t number = 0;
  while (width > 0) number = number * 256 + digits[--width];
  return number;
}

std::string Model::Area::Text(uint64_t offset) const {
  const std::span<const uint8_t> rest = From(offset).bytes;
  const auto nul = std::find(rest.begin(), rest.end(), 0);
  Require(nul != rest.end());
  return {rest.begin(), nul};
}

Model::Model(std::span<const uint8_t> file) {
  try {
    Load({file});
    Search();
  } catch (const Refusal& refusal) {
    refusal_ = refusal.word;
    entries_.clear();
  }
}

void Model::Load(const Area& file) {
  Require(file.bytes.size() >= 64 && file.Number(0, 4) == 0x464c457f,
          "no_table");
  const bool arm64 = file.Number(18, 2) == 183;
  Require(file.Number(4, 1) == 2 && file.Number(5, 1) == 1 &&
              (arm64 || file.Number(18, 2) == 62),
          "unsupported");
  const Area headers = file.Part(file.Number(32, 8), 56 * file.Number(56, 2));
  Area dynamic;
  uint64_t writable_bytes = 0;
  for (uint64_t at = 0; at < headers.bytes.size(); at += 56) {
    const uint64_t type = headers.Number(at, 4);
    const uint64_t size = headers.Number(at + 32, 8);
    if (size == 0 || type < 1 || type > 2) continue;
    const Area area = {file.Part(headers.Number(at + 8, 8), size).bytes,
                       headers.Number(at + 16, 8)};
    const bool writable = type == 1 && headers.Number(at + 4, 4) / 2 % 2 == 1;
    if (type == 1) segments_.insert({area.address, {area, writable}});
    if (type == 2) dynamic = area;
    if (writable) writable_bytes += size;
  }
  Require(writable_bytes <= file.bytes.size());

  std::map<uint64_t, uint64_t> tags;
  for (; dynamic.bytes.size() >= 16 && dynamic.Number(0, 8) != 0;
       dynamic = dynamic.From(16)) {
    tags[dynamic.Number(0, 8)] = dynamic.Number(8, 8);
  }
  has_libraries_ = tags.contains(1);
  packed_ = tags.contains(0x60000011) || tags.contains(0x40000026);
  const Area table = tags.contains(7) ? Memory(tags[7]) : Area{};
  for (uint64_t i = 0; i < tags[8] / 24; ++i) {
    const Area entry = table.Part(24 * i, 24);
    if (entry.Number(8, 4) == (arm64 ? 1027 : 8)) {
      relocated_[entry.Number(0, 8)] = entry.Number(16, 8);
    }
  }
  landmarks_.relocations = table.bytes.first(tags[8] / 24 * 24);
}

Model::Area Model::Memory(uint64_t address) const {
  const auto above = segments_.upper_bound(address);
  if (above == segments_.begin()) return {};
  const Area& segment = std::prev(above)->second.first;
  const uint64_t offset = address - segment.address;
  return offset < segment.bytes.size() ? segment.From(offset) : Area{};
}

uint64_t Model::Word(const Area& area, uint64_t offset) const {
  const uint64_t stored = area.Number(offset, 8);
  const auto found = relocated_.find(area.address + offset);
  return found == relocated_.end() ? stored : found->second;
}

void Model::Search() {
  for (auto each = segments_.rbegin(); each != segments_.rend(); ++each) {
    const auto& [segment, writable] = each->second;
    for (uint64_t at = (8 - segment.address % 8) % 8;
         writable && at + 17 * 8 <= segment.bytes.size(); at += 8) {
      if (TryModule(segment.Part(0, at), segment.From(at))) return;
    }
  }
  Require(false, packed_ ? "unsupported" : "no_table");
}

bool Model::TryModule(const Area& before, const Area& data) {
  const auto word = [&](uint64_t index) { return Word(data, 8 * index); };
  const Area header = Memory(word(0));
  if (header.bytes.size() < 4) return false;
  const uint64_t magic = header.Number(0, 4);
  bool agrees = header.bytes.size() >= 72;
  uint64_t field = magic == 0xfffffffa ? 24 : 32;
  for (const uint64_t index : {1, 4, 7, 10, 13}) {
    agrees = agrees && word(index) == word(0) + header.Number(field, 8);
    field += 8;
  }
  if (agrees && word(0) < word(1) && word(1) < word(13) &&
      word(13) == word(16)) {
    ReadModule(data, header, StatedRelease(before.bytes));
    const int form = release_ == 20 && Word(header, 24) == 0 ? 26 : release_;
    int version = std::max(form, landmarks_.version);
    if (form == 20 && wrapper_ > 21U) version = wrapper_ == 22U ? 22 : 25;
    landmarks_ = {header.bytes.first(functab_.address + functab_.bytes.size() -
                                     header.address),
                  header.address,
                  data.bytes,
                  data.address,
                  landmarks_.relocations,
                  form,
                  version,
                  {funcnametab_.bytes, cutab_.bytes, filetab_.bytes,
                   pctab_.bytes, functab_.bytes},
                  go_func_};
    return true;
  }
  Require(magic != 0xfffffffb || word(1) != word(2) || word(3) != word(0) + 16,
          "unsupported");
  return false;
}

void Model::ReadModule(const Area& data, const Area& header,
                       std::optional<uint64_t> stated_release) {
  const auto word = [&](uint64_t index) { return Word(data, 8 * index); };
  const uint64_t magic = header.Number(0, 4);
  if (magic == 0xfffffffa) release_ = 17;
  if (magic == 0xfffffff0) release_ = 18;
  if (magic == 0xfffffff1) release_ = 20;
  quantum_ = header.Number(6, 1);
  Require(release_ != 0 && (quantum_ == 1 || quantum_ == 4) &&
              header.Number(7, 1) == 8 && stated_release.value_or(0) <= 27,
          "unsupported");
  if (release_ > 17) go_func_ = word(release_ == 18 ? 38 : 40);
  const uint64_t text = word(22);
  const auto follows_functab = [&](uint64_t index) {
    return data.bytes.size() / 8 > index &&
           word(index) >= word(13) + word(14) && word(index) <= word(19);
  };
  if (release_ == 20 && follows_functab(43)) {
    go_func_ = word(43);
    landmarks_.version = 27;
  } else if (release_ == 20 && !follows_functab(40)) {
    Require(stated_release.value_or(0) < 27, "unsupported");
    for (const uint64_t address : {word(37), go_func_}) {
      Require(
          stated_release || address == 0 ||
              (address >= word(39) && (word(38) == 0 || address <= word(38))),
          "unsupported");
    }
  }
  const auto between = [&](uint64_t first, uint64_t next) {
    return header.Part(word(first) - word(0), word(next) - word(first));
  };
  funcnametab_ = between(1, 4);
  cutab_ = between(4, 7);
  filetab_ = between(7, 10);
  pctab_ = between(10, 13);
  functab_ = header.Part(word(13) - word(0), word(14));

  for (uint64_t i = 0; i <= header.Number(8, 8); ++i) {
    entries_.push_back(release_ == 17 ? Word(functab_, 16 * i)
                                      : text + functab_.Number(8 * i, 4));
  }
  // Addresses are taken modulo 2^64, and the code is under 4 GiB.
  for (size_t i = 1; i < entries_.size(); ++i) {
    Require(entries_[i] - entries_[0] >= entries_[i - 1] - entries_[0] &&
            entries_[i] - entries_[0] <= kNone);
  }
  // A shrunk file may have lost `maxpc`.
  Require(word(21) == entries_.back() || word(21) == 0, "unsupported");
  for (size_t i = 0; i + 1 < entries_.size() && !wrapper_; ++i) {
    try {
      const Record record = Naming(FunctionRecord(i));
      if (funcnametab_.Text(record.name) == "runtime.deferreturn") {
        wrapper_ = record.id;
      }
    } catch (const Refusal&) {
      continue;  // Only a lookup in this function is refused.
    }
  }
}

// Without its entry, whose size differs.
Model::Area Model::FunctionRecord(size_t function) const {
  return release_ == 17
             ? functab_.From(functab_.Number(16 * function + 8, 8)).From(8)
             : functab_.From(functab_.Number(8 * function + 4, 4)).From(4);
}

Model::Record Model::Naming(const Area& record) const {
  if (release_ < 20)
    return {record.Number(0, 4), 0, record.Number(32, 4) % 256};
  return {record.Number(0, 4), record.Number(32, 4),
          record.Number(36, 4) % 256};
}

std::optional<Model::Area> Model::Tree(const Area& record) const {
  const uint64_t fixed = release_ < 20 ? 36 : 40;
  const uint64_t count = record.Number(fixed - 1, 1);
  Area funcdata = record.From(fixed + 4 * record.Number(24, 4));
  if (release_ == 17 && count > 0 && funcdata.address % 8 >= 4) {
    funcdata = funcdata.From(4);
  }
  funcdata = funcdata.Part(0, count * (release_ == 17 ? 8 : 4));
  if (count < 4) return std::nullopt;
  const uint64_t stored =
      release_ == 17 ? Word(funcdata, 24) : funcdata.Number(12, 4);
  if (stored == (release_ == 17 ? 0 : kNone)) return std::nullopt;
  const Area tree = Memory(go_func_ + stored);
  Require(!tree.bytes.empty());
  return tree;
}

int32_t Model::Value(uint64_t table, uint64_t offset) const {
  if (table == 0) return -1;
  const auto varint = [&] {
    uint64_t number = 0;
    for (uint64_t weight = 1;; weight *= 128) {
      const uint64_t byte = pctab_.Number(table++, 1);
      number += byte % 128 * weight;
      Require(weight <= kNone && number <= kNone);
      if (byte < 128) return static_cast<int64_t>(number);
    }
  };
  int64_t value = -1;
  for (uint64_t covered = 0; covered <= offset;) {
    if (covered > 0 && pctab_.Number(table, 1) == 0) return -1;
    const int64_t zigzag = varint();
    value += zigzag % 2 == 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    covered += varint() * quantum_;
  }
  return static_cast<int32_t>(value);
}

std::vector<Frame> Model::Frames(size_t function, uint64_t offset) const {
  const Area record = FunctionRecord(function);
  const std::optional<Area> tree = Tree(record);
  const uint64_t pcinline = tree && record.Number(24, 4) > 2
                                ? record.Number(release_ < 20 ? 44 : 48, 4)
                                : 0;
  std::vector<Frame> frames;
  for (std::set<uint64_t> seen;;) {
    Require(seen.insert(offset).second && seen.size() <= 1024);
    Frame& frame =
        frames.emplace_back(Frame{"", "?", entries_[function] + offset});
    const int32_t file = Value(record.Number(16, 4), offset);
    const int32_t line = Value(record.Number(20, 4), offset);
    const int32_t index = Value(pcinline, offset);
    if (file != -1 && line != -1) {
      const uint64_t name = cutab_.Number(
          4 * (record.Number(28, 4) + static_cast<uint32_t>(file)), 4);
      if (name != kNone) frame.file = filetab_.Text(name);
      frame.line = line;
    }
    Record naming = Naming(record);
    if (index >= 0 && release_ < 20) {
      const Area call = tree->Part(20 * static_cast<uint64_t>(index), 20);
      naming = {call.Number(12, 4), 0, call.Number(2, 1)};
      offset = call.Number(16, 4);
    } else if (index >= 0) {
      const Area call = tree->Part(16 * static_cast<uint64_t>(index), 16);
      naming = {call.Number(4, 4), call.Number(12, 4), call.Number(0, 1)};
      offset = call.Number(8, 4);
    }
    frame.function = funcnametab_.Text(naming.name);
    frame.start_line = static_cast<int32_t>(naming.start_line);
    frame.wrapper = wrapper_ == naming.id;
    // Only the runtime has other special functions, and it may be a library.
    if (!wrapper_ && has_libraries_) frame.wrapper = naming.id > 0;
    if (index < 0) return frames;
    Require(offset < entries_[function + 1] - entries_[function]);
  }
}

Answer Model::At(uint64_t address) const {
  try {
    for (size_t i = 0; i + 1 < entries_.size(); ++i) {
      const uint64_t offset = address - entries_[i];
      if (offset < entries_[i + 1] - entries_[i]) return {Frames(i, offset)};
    }
  } catch (const Refusal& refusal) {
    return {{}, refusal.word};
  }
  return {{}, refusal_};
}

}  // namespace plumbline::oracle::pclntab
