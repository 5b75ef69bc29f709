#include "targets/pclntab/planted/faulty_table.h"

#include <cstring>

namespace plumbline::targets::pclntab {
namespace {

class Reader {
 public:
  Reader(ByteView file, FaultSet faults) : file_(file), faults_(faults) {
    for (uint64_t i = 0; i < InFile(56, 2) && i < 16; ++i) {
      const uint64_t at = InFile(32, 8) + 56 * i;
      const Segment segment = {InFile(at + 16, 8), InFile(at + 8, 8),
                               InFile(at + 32, 8)};
      const bool is_code = InFile(at, 4) == 1 && (InFile(at + 4, 4) & 1) != 0;
      if (is_code) code_ = segment.address;
      // One that holds only code is not worth a search.
      if (InFile(at, 4) == 1 && (!is_code || segment.offset == 0))
        segments_.push_back(segment);
      if (InFile(at, 4) == 2) Relocate(segment);
    }
    FindHeader();
    if (Has(kRelocationsIgnored)) relocated_.clear();
    const uint64_t magic = Read(header_, 4);
    width_ = magic == 0xfffffffa ? 8 : 4;
    has_start_ = magic == 0xfffffff1;
    text_ = Word(module_ + 8 * 22);
    if (Has(kTextSectionStart)) text_ = Section(".text").value_or(code_);
    if (Has(kZeroTextStart) || header_ != true_header_)
      text_ = Word(header_ + 24);
    count_ = std::min<uint64_t>(Read(header_ + 8, 8), file.size() / 8);
    for (uint64_t i = 0; i < count_ && !Has(kFixedWrapperId); ++i) {
      if (Text(Table(0) + Read(Fields(i), 4)) == "runtime.deferreturn") {
        wrapper_ = Read(Fields(i) + (has_start_ ? 36 : 32), 1);
      }
    }
  }

  Answer operator()(uint64_t address) const {
    for (uint64_t i = 0; i < count_; ++i) {
      const uint64_t sought = address - (Has(kEntryExcluded) ? 1 : 0);
      const bool is_endless = Has(kLastFunctionEndless) && i + 1 == count_;
      if (sought >= Entry(i) && (is_endless || sought < Entry(i + 1))) {
        return Chain(Fields(i), Entry(i), address);
      }
    }
    return {};
  }

 private:
  struct Segment {
    uint64_t address, offset, size;
  };

  [[nodiscard]] bool Has(Fault fault) const { return (faults_ & fault) != 0; }

  [[nodiscard]] uint64_t InFile(uint64_t at, size_t size) const {
    uint64_t number = 0;
    if (at < file_.size() && size <= file_.size() - at)
      std::memcpy(&number, &file_[at], size);
    return number;
  }

  [[nodiscard]] uint64_t Read(uint64_t address, size_t size) const {
    for (const Segment& each : segments_) {
      if (address - each.address < each.size) {
        return InFile(address - each.address + each.offset, size);
      }
    }
    return 0;
  }

  [[nodiscard]] uint64_t Word(uint64_t address) const {
    const auto found = relocated_.find(address);
    return found != relocated_.end() ? found->second : Read(address, 8);
  }

  [[nodiscard]] std::string Text(uint64_t address) const {
    std::string text;
    while (const auto c = static_cast<char>(Read(address++, 1))) text += c;
    return text;
  }

  // Its address. Only the files of `conform` have sections.
  [[nodiscard]] std::optional<uint64_t> Section(std::string_view name) const {
    const uint64_t first = InFile(40, 8);
    const uint64_t names = InFile(first + 64 * InFile(62, 2) + 24, 8);
    for (uint64_t i = 0; i < InFile(60, 2) && i < 64; ++i) {
      const uint64_t at = names + InFile(first + 64 * i, 4);
      if (at < file_.size() && AsText(file_.subspan(at)).starts_with(name))
        return InFile(first + 64 * i + 16, 8);
    }
    return std::nullopt;
  }

  void Relocate(const Segment& dynamic) {
    uint64_t table = 0;
    uint64_t size = 0;
    for (uint64_t at = dynamic.offset; InFile(at, 8) != 0; at += 16) {
      if (InFile(at, 8) == 7) table = InFile(at + 8, 8);
      if (InFile(at, 8) == 8) size = InFile(at + 8, 8);
    }
    for (uint64_t at = 0; at < size && at < file_.size(); at += 24) {
      relocated_[Read(table + at, 8)] = Read(table + at + 16, 8);
    }
  }

  void FindHeader() {
    std::vector<uint64_t> headers;
    const auto each_word = [&](auto visit) {
      for (const Segment& each : segments_) {
        for (uint64_t at = 0; at < each.size && at < file_.size(); at += 8) {
          visit(each.address + at, InFile(each.offset + at, 8));
        }
      }
    };
    each_word([&](uint64_t address, uint64_t word) {
      if ((word & 0xff00fffffffffff0) == 0x08000000fffffff0)
        headers.push_back(address);
    });
    const auto consider = [&](uint64_t address, uint64_t word) {
      if (std::find(headers.begin(), headers.end(), word) == headers.end() ||
          Word(address + 8) - word > 128)  // The names follow the header.
        return;
      header_ = true_header_ = word;
      module_ = address;
    };
    each_word(consider);
    for (const auto& [address, word] : relocated_) consider(address, word);
    if (Has(kDecoyTable) && !headers.empty() && !Section(".gopclntab"))
      header_ = headers[0];
  }

  [[nodiscard]] uint64_t Table(uint64_t index) const {
    return header_ + Read(header_ + (width_ == 8 ? 24 : 32) + 8 * index, 8);
  }

  [[nodiscard]] uint64_t Entry(uint64_t i) const {
    return width_ == 8 ? Word(Table(4) + 16 * i)
                       : text_ + Read(Table(4) + 8 * i, 4);
  }

  // Its `_func`, from the name on.
  [[nodiscard]] uint64_t Fields(uint64_t i) const {
    return Table(4) + Read(Table(4) + (2 * i + 1) * width_, width_) + width_;
  }

  [[nodiscard]] int32_t Value(uint64_t table, uint64_t offset) const {
    uint64_t at = Table(3) + table;
    const auto varint = [&] {
      uint32_t number = 0;
      for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<uint32_t>(Read(at++, 1));
        if (shift == 0 || !Has(kOneByteVarint))
          number |= (byte & 127) << (shift & 31);
        if (byte < 128) return number;
      }
    };
    const uint64_t quantum = Has(kQuantumIgnored) ? 1 : Read(header_ + 6, 1);
    uint32_t value = UINT32_MAX;
    uint64_t covered = 0;
    for (bool first = !Has(kFirstStepOfZero); table != 0; first = false) {
      const uint32_t change = varint();
      if (change == 0 && !first) break;
      value += (change >> 1) ^ (Has(kZigzagIgnored) ? 0 : 0 - (change & 1));
      covered += varint() * quantum;
      if (offset < covered + (Has(kInclusivePcEnd) ? 1 : 0))
        return static_cast<int32_t>(value);
    }
    return -1;
  }

  [[nodiscard]] uint64_t Tree(uint64_t fields, uint64_t pcdata) const {
    uint64_t funcdata = pcdata + 4 * Read(fields + 24, 4);
    if (Read(pcdata - 1, 1) < 4 || Has(kNoInlinedFrames)) return 0;
    if (width_ == 8) {
      if (!Has(kPaddingMissed)) funcdata += funcdata & 4;
      return Word(funcdata + 24);
    }
    const uint64_t offset = Read(funcdata + 12, 4);
    if (offset == UINT32_MAX || (offset == 0 && Has(kFuncdataZeroIsNone)))
      return 0;
    // From Go 1.27, word 38 is a size, and no longer the end of word 37's area.
    const bool moved = Word(module_ + 8 * 38) < Word(module_ + 8 * 37);
    return Word(module_ + 8 * (!has_start_ ? 38 : moved ? 43 : 40)) + offset;
  }

  [[nodiscard]] Answer Chain(uint64_t fields, uint64_t entry,
                             uint64_t address) const {
    const uint64_t pcdata = fields + (has_start_ ? 40 : 36);
    const uint64_t tree = Tree(fields, pcdata);
    Answer answer;
    for (uint64_t offset = address - entry; answer.frames.size() < 100;) {
      const int32_t file = Value(Read(fields + 16, 4), offset);
      const int32_t line = Value(Read(fields + 20, 4), offset);
      const int64_t index = tree == 0 ? -1 : Value(Read(pcdata + 8, 4), offset);
      const uint64_t call = tree + index * (has_start_ ? 16 : 20);
      const uint64_t name = index < 0 ? fields : call + (has_start_ ? 4 : 12);
      const uint64_t id = index < 0 ? pcdata - 4 : call + (has_start_ ? 0 : 2);
      const uint64_t unit = Has(kUnitOffsetIgnored) ? 0 : Read(fields + 28, 4);
      const uint64_t path = Read(Table(1) + 4 * (unit + file), 4);
      const bool placed = file != -1 && line != -1;
      answer.frames.push_back(
          {Text(Table(0) + Read(name, 4)),
           placed && path != UINT32_MAX ? Text(Table(2) + path) : "?", address,
           placed ? line : 0,
           has_start_
               ? static_cast<int32_t>(Read(name + (index < 0 ? 32 : 8), 4))
               : 0,
           Read(id, 1) == wrapper_});
      if (Has(kParentAtLeafLine)) {
        answer.frames.back().file = answer.frames[0].file;
        answer.frames.back().line = answer.frames[0].line;
      }
      if (index < 0 || (Has(kOneInlineLevel) && answer.frames.size() > 1))
        break;
      address = entry + Read(name + 4, 4);
      offset = address - entry + (Has(kMarkNotSteppedBack) ? 1 : 0);
    }
    return answer;
  }

  ByteView file_;
  FaultSet faults_;
  std::vector<Segment> segments_;
  std::map<uint64_t, uint64_t> relocated_;
  uint64_t code_ = 0;
  uint64_t header_ = 0;
  uint64_t true_header_ = 0;
  uint64_t module_ = 0;
  uint64_t text_ = 0;
  uint64_t count_ = 0;
  uint64_t width_ = 4;
  uint64_t wrapper_ = 23;
  bool has_start_ = false;
};

}  // namespace

const std::vector<PlantedBug>& PlantedBugs() {
  constexpr const char* kTarget = "pclntab_structured";
  static const std::vector<PlantedBug> bugs = {
      {"text_section_start",
       "the start of the code is taken for runtime.text, though C comes first",
       kTarget, kTextSectionStart},
      {"zero_text_start", "Go 1.26's textStart of 0 is believed", kTarget,
       kZeroTextStart},
      {"relocations_ignored",
       "pointers that lld writes only as relocations are read as 0", kTarget,
       kRelocationsIgnored},
      {"decoy_table", "the table of an embedded Go binary is used", kTarget,
       kDecoyTable},
      {"first_step_of_zero",
       "a value table that starts by keeping -1 is taken to end there", kTarget,
       kFirstStepOfZero},
      {"quantum_ignored", "arm64's steps of 4 bytes are taken as bytes",
       kTarget, kQuantumIgnored},
      {"funcdata_zero_is_none", "an inline tree at offset 0 is taken for none",
       kTarget, kFuncdataZeroIsNone},
      {"padding_missed",
       "the padding before Go 1.17's funcdata pointers is not skipped", kTarget,
       kPaddingMissed},
      {"fixed_wrapper_id", "one release's number for a wrapper is used in all",
       kTarget, kFixedWrapperId},
      {"pc_not_stepped_back",
       "a parent is looked up at its PC, not at the instruction before",
       kTarget, kMarkNotSteppedBack},
      {"inclusive_pc_end",
       "a run of a value table is taken to cover the address at its end",
       kTarget, kInclusivePcEnd},
      {"cu_offset_ignored",
       "a file's number is not counted from its compilation unit's first",
       kTarget, kUnitOffsetIgnored},
      {"zigzag_sign_ignored",
       "a value table's steps down are taken as steps up", kTarget,
       kZigzagIgnored},
      {"one_byte_varint", "only the first byte of a varint counts", kTarget,
       kOneByteVarint},
      {"entry_excluded",
       "a function's first address is given to the function before", kTarget,
       kEntryExcluded},
      {"last_function_endless",
       "addresses past the end of the code are given to the last function",
       kTarget, kLastFunctionEndless},
      {"one_inline_level",
       "the chain of inlined calls ends after the first parent", kTarget,
       kOneInlineLevel},
      {"parent_at_leaf_line",
       "an inline parent is given the innermost's file and line", kTarget,
       kParentAtLeafLine},
      // Last, as it may be on purpose: a second bug then takes the blame.
      {"no_inlined_frames",
       "the outermost function is given the innermost's line", kTarget,
       kNoInlinedFrames}};
  return bugs;
}

Implementation FaultyTable(FaultSet faults) {
  return [faults](ByteView file) { return Reader(file, faults); };
}

}  // namespace plumbline::targets::pclntab
