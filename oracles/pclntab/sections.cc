#include <elf.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "oracles/pclntab/generator.h"

namespace plumbline::oracle::pclntab {
namespace {

constexpr uint64_t kMostCode = 16 << 20;
constexpr uint64_t kPage = 4096;
constexpr uint64_t kWritable = SHF_ALLOC | SHF_WRITE;

// The parts of a file in which the model has found a table.
struct Elf {
  explicit Elf(std::span<const uint8_t> bytes)
      : file(bytes), model(bytes), at(model.landmarks()) {
    if (model.entries().empty()) return;
    header = Get<Elf64_Ehdr>(0);
    text = model.entries().front();
    for (size_t i = 0; i < header.e_phnum; ++i) {
      const auto& each = segments.emplace_back(
          Get<Elf64_Phdr>(header.e_phoff + i * sizeof(Elf64_Phdr)));
      // C may come before Go's code, but the file's own headers are not code.
      if (IsCode(each) && (each.p_offset != 0 || each.p_filesz == 0))
        text = each.p_vaddr;
    }
  }

  template <typename T>
  [[nodiscard]] T Get(uint64_t offset) const {
    T value{};
    if (offset <= file.size() && sizeof value <= file.size() - offset)
      std::memcpy(&value, &file[offset], sizeof value);
    return value;
  }
  [[nodiscard]] uint64_t OffsetOf(std::span<const uint8_t> part) const {
    return part.empty() ? 0 : part.data() - file.data();
  }
  static bool IsCode(const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0;
  }
  [[nodiscard]] Build build() const {
    const std::string_view all(reinterpret_cast<const char*>(file.data()),
                               file.size());
    return {at.release,
            header.e_machine == EM_AARCH64,
            header.e_type == ET_DYN,
            Get<uint64_t>(OffsetOf(at.data)) == 0,
            text != model.entries().front(),
            all.substr(0, OffsetOf(at.table)).find("\177ELF\2\1\1", 1) !=
                std::string_view::npos,
            OffsetOf(at.table)};
  }

  std::span<const uint8_t> file;
  Model model;
  Model::Landmarks at;
  Elf64_Ehdr header{};
  std::vector<Elf64_Phdr> segments;
  uint64_t text = 0;
};

// Keeps a file's bytes as far as `moduledata`, at their addresses. Headers and
// room for the code go before them, and a linker's other output after.
class Furnisher {
 public:
  explicit Furnisher(const Elf& elf) : elf_(elf), out_(shift_) {
    out_.insert(out_.end(), elf.file.data(), elf.file.data() + kept_);
    out_.resize(std::max(out_.size(), shift_ + sizeof(Elf64_Ehdr)));
    std::fill_n(&out_[shift_], sizeof(Elf64_Ehdr), 0);
    for (size_t i = 0; i < at_.relocations.size(); i += sizeof(Elf64_Rela)) {
      const auto each = elf.Get<Elf64_Rela>(elf.OffsetOf(at_.relocations) + i);
      if (each.r_offset < at_.data_address) relocations_.push_back(each);
    }
  }

  std::vector<uint8_t> Run() && {
    AddCode();
    AddTables();
    const size_t data = Align();
    AddBuildInformation();
    AddModuleData();
    const size_t tags = is_dynamic_ ? AddRelocations() : 0;
    Segment(PT_LOAD, PF_R | PF_W, data, out_.size());
    if (is_dynamic_) Segment(PT_DYNAMIC, PF_R | PF_W, tags, out_.size());
    AddHeaders();
    return std::move(out_);
  }

 private:
  template <typename T>
  void Put(size_t at, const T& value) {
    out_.resize(std::max(out_.size(), at + sizeof value));
    std::memcpy(&out_[at], &value, sizeof value);
  }
  void Add(const auto& value) { Put(out_.size(), value); }
  void AddText(std::string_view text) {
    out_.insert(out_.end(), text.begin(), text.end());
  }
  void AddWords(std::initializer_list<uint64_t> words) {
    for (const uint64_t word : words) Add(word);
  }
  void AddPointers(std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) {
      if (build_.position_independent) {
        relocations_.push_back({AddressOf(out_.size()),
                                build_.arm64 ? 1027U : 8U,
                                static_cast<int64_t>(value)});
      }
      Add(build_.lld ? 0 : value);
    }
  }
  size_t Align() {
    out_.resize((out_.size() + 15) / 16 * 16);
    return out_.size();
  }

  [[nodiscard]] uint64_t AddressOf(size_t at) const {
    if (at < shift_) return elf_.text - kPage + at;
    for (const Elf64_Phdr& each : segments_) {
      if (at - each.p_offset < each.p_filesz)
        return each.p_vaddr + at - each.p_offset;
    }
    return at_.data_address + at - shift_ - kept_;
  }
  void Segment(uint32_t type, uint32_t flags, size_t first, size_t end) {
    const uint64_t address = AddressOf(first);
    segments_.push_back(
        {type, flags, first, address, address, end - first, end - first, 4});
  }
  Elf64_Shdr& Section(const std::string& name, uint64_t flags, size_t first,
                      size_t end, uint32_t type = SHT_PROGBITS) {
    sections_.push_back({static_cast<uint32_t>(names_.size()), type, flags,
                         flags == 0 ? 0 : AddressOf(first), first, end - first,
                         0, 0, 1});
    names_ += name + '\0';
    return sections_.back();
  }

  void AddCode() {
    if (is_dynamic_) {
      Put(kPage - 64, "/lib64/ld-linux-x86-64.so.2");
      if (build_.arm64) Put(kPage - 64, "/lib/ld-linux-aarch64.so.1\0");
      Section(".interp", SHF_ALLOC, kPage - 64, kPage - 36);
      Segment(PT_INTERP, PF_R, kPage - 64, kPage - 36);
    }
    Put(kPage - 32, Elf64_Nhdr{4, 15, 4});
    Put(kPage - 20, "Go\0\0aaa/bbb/ccc/ddd");
    Section(".note.go.buildid", SHF_ALLOC, kPage - 32, kPage, SHT_NOTE);
    Segment(PT_NOTE, PF_R, kPage - 32, kPage);
    Segment(PT_LOAD, PF_R, 0, kPage);
    Section(".text", SHF_ALLOC | SHF_EXECINSTR, kPage, kPage + code_size_);
    Segment(PT_LOAD, PF_R | PF_X, kPage, kPage + code_size_);
  }

  // `findfunctab`: the function at each 256th byte, counted in buckets of 16.
  void AddBuckets() {
    const std::vector<uint64_t>& entries = elf_.model.entries();
    uint32_t function = 0;
    uint32_t first = 0;
    for (uint64_t at = 0; at < code_size_ || at % kPage != 0; at += 256) {
      while (function + 2 < entries.size() &&
             entries[function + 1] <= entries[0] + at)
        ++function;
      if (at % kPage == 0) Add(first = function);
      Add(static_cast<uint8_t>(function - first));
    }
  }

  void AddTables() {
    const size_t first_kept = segments_.size();
    for (Elf64_Phdr each : elf_.segments) {
      if (each.p_type != PT_LOAD || Elf::IsCode(each) || each.p_offset >= kept_)
        continue;
      each.p_offset += shift_;
      each.p_memsz = each.p_filesz =
          std::min(each.p_filesz, out_.size() - each.p_offset);
      segments_.push_back(each);
    }
    const size_t buckets = Align();
    AddBuckets();
    buckets_ = AddressOf(buckets);
    const size_t end = Align();
    tables_end_ = AddressOf(end);
    const size_t table = shift_ + build_.table_offset;
    if (segments_.size() == first_kept) Segment(PT_LOAD, PF_R, table, end);
    Elf64_Phdr& last = segments_.back();
    last.p_memsz = last.p_filesz = end - last.p_offset;
    // Before 1.26 it has the inline trees, which `Link` puts in the table.
    const bool has_trees = at_.version < 26;
    const size_t first = std::min(segments_[first_kept].p_offset, table);
    rodata_ = Section(".rodata", SHF_ALLOC, first, has_trees ? end : table);
    const std::string relro = build_.position_independent ? ".data.rel.ro" : "";
    const uint64_t flags = relro.empty() ? SHF_ALLOC : kWritable;
    const bool is_folded = is_external_ && !relro.empty();
    const size_t table_end = table + at_.table.size();
    if (has_trees) {
      Section(is_folded ? relro : relro + ".gopclntab", flags,
              is_folded ? first : table, table_end);
    } else {
      Section(".gopclntab", SHF_ALLOC, table, end);
    }
    if (!relro.empty() && !(has_trees && is_folded))
      Section(relro, flags, first, table);
    if (has_trees && !is_external_)
      Section(relro + ".gosymtab", flags, table, table);
    for (const char* name : {".typelink", ".itablink"}) {
      if (!is_folded) Section(relro + name, flags, table, table);
    }
  }

  void AddBuildInformation() {
    const size_t first = out_.size();
    const uint64_t address = AddressOf(first);
    const std::string version = "go1." + std::to_string(at_.version) + ".1";
    AddText("\377 Go buildinf:\10");
    if (at_.version == 17) {
      Add('\0');
      AddPointers({address + 32, address + 48, address + 64});
      AddWords({version.size(), 0, 0});
    } else {
      Add('\2');
      AddWords({0, 0});
      Add(static_cast<char>(version.size()));
    }
    AddText(version + '\0');
    Section(".go.buildinfo", kWritable, first, Align());
  }

  void AddModuleData() {
    constexpr size_t kSize = 80 * sizeof(uint64_t);
    const size_t first = out_.size();
    const uint64_t data = AddressOf(first + kSize);
    const uint64_t rodata = rodata_.sh_addr;
    const std::vector<uint64_t>& entries = elf_.model.entries();
    const int version = at_.version;
    AddPointers({at_.table_address});
    for (size_t i = 0; i < 6; ++i) {
      const std::span<const uint8_t> part = at_.parts[std::min<size_t>(i, 4)];
      const size_t length =
          i == 5 ? entries.size()
                 : part.size() / (i == 1 && version >= 26 ? 4 : 1);
      AddPointers({at_.table_address + (part.data() - at_.table.data())});
      AddWords({length, length});
    }
    AddPointers({buckets_, entries.front(), entries.back(), entries.front(),
                 entries.back(), data});
    // The bounds of each kind of variable, of which there are none.
    for (int i = version < 20 ? 8 : 10; i > 0; --i) AddPointers({data + 32});
    AddPointers({rodata, rodata, rodata});  // gcdata, gcbss and types
    if (version >= 27) AddWords({0});
    AddPointers({rodata + rodata_.sh_size});
    if (version >= 27) AddWords({0, 0});
    if (version >= 18) AddPointers({rodata, at_.go_func});
    if (version >= 26) AddPointers({tables_end_});
    AddPointers({data});  // textsectmap, with one entry
    AddWords({1, 1});
    out_.resize(first + kSize);
    AddWords({0, entries.back() - entries.front()});
    AddPointers({entries.front()});
    const size_t end = Align();
    if (version >= 26) Section(".go.module", kWritable, first, first + kSize);
    Section(".noptrdata", kWritable, first + (version < 26 ? 0 : kSize), end);
    Section(".data", kWritable, end, end);
    for (const char* name : {".bss", ".noptrbss"})
      Section(name, kWritable, end, end, SHT_NOBITS);
  }

  // Returns where the dynamic section starts.
  size_t AddRelocations() {
    const size_t table = out_.size();
    for (const Elf64_Rela& each : relocations_) Add(each);
    const size_t tags = out_.size();
    Section(is_external_ ? ".rela.dyn" : ".rela", SHF_ALLOC, table, tags,
            SHT_RELA)
        .sh_entsize = sizeof(Elf64_Rela);
    AddWords({DT_RELA, AddressOf(table), DT_RELASZ, tags - table, DT_RELAENT,
              sizeof(Elf64_Rela)});
    if (build_.position_independent) AddWords({DT_FLAGS_1, DF_1_PIE});
    AddWords({DT_NULL, 0});
    Section(".dynamic", kWritable, tags, out_.size(), SHT_DYNAMIC).sh_entsize =
        sizeof(Elf64_Dyn);
    return tags;
  }

  void AddHeaders() {
    Elf64_Shdr& names =
        Section(".shstrtab", 0, out_.size(), out_.size(), SHT_STRTAB);
    names.sh_size = names_.size();
    AddText(names_);
    // Any more, which only a damaged file has, would not fit.
    segments_.resize(std::min<size_t>(segments_.size(), 64));
    Elf64_Ehdr header = elf_.header;
    header.e_entry = elf_.text;
    header.e_phoff = sizeof header;
    header.e_phnum = static_cast<Elf64_Half>(segments_.size());
    header.e_shoff = Align();
    header.e_shentsize = sizeof(Elf64_Shdr);
    header.e_shnum = static_cast<Elf64_Half>(sections_.size());
    header.e_shstrndx = static_cast<Elf64_Half>(sections_.size() - 1);
    Put(0, header);
    for (size_t i = 0; i < segments_.size(); ++i)
      Put(sizeof header + i * sizeof(Elf64_Phdr), segments_[i]);
    for (const Elf64_Shdr& each : sections_) Add(each);
  }

  const Elf& elf_;
  const Model::Landmarks& at_ = elf_.at;
  const Build build_ = elf_.build();
  const bool is_external_ = build_.lld || build_.c_first;
  const bool is_dynamic_ = build_.position_independent || is_external_;
  const size_t code_size_ =
      std::min(elf_.model.entries().back() - elf_.text, kMostCode);
  const size_t shift_ = (code_size_ / kPage + 2) * kPage;
  const size_t kept_ = elf_.OffsetOf(at_.data);
  std::vector<uint8_t> out_;
  std::vector<Elf64_Rela> relocations_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Shdr> sections_ = {{}};
  std::string names_ = {'\0'};
  Elf64_Shdr rodata_{};
  uint64_t buckets_ = 0;
  uint64_t tables_end_ = 0;
};

}  // namespace

Build BuildOf(std::span<const uint8_t> file, uint64_t address) {
  const Elf elf(file);
  if (elf.segments.empty()) return {};
  Build build = elf.build();
  const std::vector<uint64_t>& entries = elf.model.entries();
  const size_t function =
      std::upper_bound(entries.begin() + 1, entries.end(), address) -
      entries.begin() - 1;
  const size_t pairs = elf.OffsetOf(elf.at.parts.back());
  const size_t field = (2 * function + 1) * (build.release == 17 ? 8 : 4);
  build.record_offset =
      std::min(file.size(), pairs + elf.Get<uint32_t>(pairs + field));
  return build;
}

std::vector<uint8_t> WithSections(std::span<const uint8_t> file) {
  const Elf elf(file);
  return elf.segments.empty() ? std::vector(file.begin(), file.end())
                              : Furnisher(elf).Run();
}

}  // namespace plumbline::oracle::pclntab
