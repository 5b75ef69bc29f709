// Writes a Program as an ELF file. Its code takes no room in the file.
#include <algorithm>
#include <array>

#include "oracles/pclntab/generator.h"

namespace plumbline::oracle::pclntab {
namespace {

// The address of the file's first byte, above any code.
constexpr uint64_t kBase = 0x40000000;

class Output {
 public:
  Output() { bytes.reserve(2048); }

  size_t Add(uint64_t number, size_t width) {
    bytes.resize(bytes.size() + width);
    Set(bytes.size() - width, number, width);
    return bytes.size() - width;
  }

  void Set(size_t at, uint64_t number, size_t width) {
    for (; width > 0; --width, number /= 256)
      bytes[at++] = static_cast<uint8_t>(number);
  }

  void AddVarint(uint64_t number) {
    for (; number >= 128; number /= 128) Add(128 + number % 128, 1);
    Add(number, 1);
  }

  size_t AddText(const std::string& text) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    return Add(0, 1) - text.size();
  }

  size_t Align() {
    bytes.resize((bytes.size() + 7) / 8 * 8);
    return bytes.size();
  }

  std::vector<uint8_t> bytes;
};

class Linker {
 public:
  explicit Linker(const Program& program)
      : program_(program), entries_(program.Entries()) {}

  std::vector<uint8_t> Run() && {
    constexpr size_t kSegments = 4;
    out_.Add(0, 64 + 56 * kSegments);
    if (program_.decoy) {
      const std::vector<uint8_t> other =
          Link({.release = program_.release,
                .arm64 = program_.arm64,
                .files = {"decoy.go"},
                .functions = {{{"decoy"}, {{64}}}},
                .version = program_.version.empty() ? "" : "go1.99"});
      out_.bytes.insert(out_.bytes.end(), other.begin(), other.end());
    }
    const size_t data = WriteTables();
    WriteBuildInformation();
    WriteModuleData();
    const size_t dynamic = WriteRelocations();

    out_.Set(0, 0x010102464c457f, 8);
    out_.Set(16, program_.pointers == Pointers::kFixed ? 2 : 3, 2);
    out_.Set(18, program_.arm64 ? 183 : 62, 2);
    out_.Set(20, 1, 4);
    out_.Set(32, 64, 8);
    out_.Set(52, 64, 2);
    out_.Set(54, 56, 2);
    out_.Set(56, kSegments, 2);
    const size_t end = out_.bytes.size();
    SetSegment(0, 1, 5, 0, 0);
    out_.Set(64 + 16, program_.code_address(), 8);
    out_.Set(64 + 40, entries_.back() - program_.code_address(), 8);
    // Relocations apply only to what is writable.
    SetSegment(1, 1, program_.pointers == Pointers::kFixed ? 4 : 6, 0, data);
    SetSegment(2, 1, 6, data, end);
    SetSegment(3, dynamic == end ? 0 : 2, 6, dynamic, end);
    return std::move(out_.bytes);
  }

 private:
  void SetSegment(size_t index, uint32_t type, uint32_t flags, size_t first,
                  size_t end) {
    const size_t at = 64 + 56 * index;
    out_.Set(at, type, 4);
    out_.Set(at + 4, flags, 4);
    out_.Set(at + 8, first, 8);
    out_.Set(at + 16, kBase + first, 8);
    out_.Set(at + 32, end - first, 8);
    out_.Set(at + 40, end - first, 8);
  }

  void AddPointer(uint64_t value) {
    const bool stored = program_.pointers != Pointers::kOnlyRelocated;
    relocations_.emplace_back(kBase + out_.Add(stored ? value : 0, 8), value);
  }

  [[nodiscard]] bool old() const { return program_.release == 17; }

  [[nodiscard]] int IdOf(const Name& name) const {
    constexpr auto kWrapperFrom17 =
        std::to_array<uint8_t>({22, 21, 21, 21, 21, 22, 22, 22, 23, 23, 23});
    const uint8_t wrapper = kWrapperFrom17[program_.release - 17];
    // Others are ordinary, or special in a way that is no wrapper.
    return name.wrapper ? wrapper : name.start_line % 2 * (wrapper - 1);
  }

  // Returns where they end.
  size_t WriteTables() {
    header_ = out_.Align();
    const int release = program_.release;
    out_.Add(old() ? 0xfffffffa : release < 20 ? 0xfffffff0 : 0xfffffff1, 6);
    out_.Add(program_.quantum(), 1);
    out_.Add(8, 1);
    out_.Add(program_.functions.size(), 8);
    out_.Add(program_.files.size(), 8);
    if (release >= 26) out_.Add(0, 8);
    if (release < 26 && !old()) AddPointer(entries_[0]);
    const size_t offsets = out_.Add(0, 40);

    tables_[0] = out_.Align();
    for (const Function& function : program_.functions) {
      AddName(function.name);
      for (const InlinedCall& call : function.calls) AddName(call.callee);
    }
    tables_[1] = out_.Align();
    // Two compilation units, which list the files in opposite orders.
    const size_t count = program_.files.size();
    out_.Add(0, 8 * count);
    tables_[2] = out_.Align();
    for (size_t i = 0; i < count; ++i) {
      const std::optional<std::string>& file = program_.files[i];
      const size_t name = file ? out_.AddText(*file) - tables_[2] : 0xffffffff;
      out_.Set(tables_[1] + 4 * i, name, 4);
      out_.Set(tables_[1] + 4 * (2 * count - 1 - i), name, 4);
    }
    tables_[3] = out_.Align();
    out_.Add(0, 1);
    for (size_t i = 0; i < program_.functions.size(); ++i) AddValueTables(i);
    go_func_ = out_.Align();
    for (size_t i = 0; i < program_.functions.size(); ++i) AddTree(i);
    std::vector<uint8_t> later_trees;
    if (release >= 27) {
      later_trees.assign(out_.bytes.data() + go_func_,
                         out_.bytes.data() + out_.bytes.size());
      out_.bytes.resize(go_func_);
    }
    tables_[4] = out_.Align();
    WriteFunctions();
    tables_[5] = out_.Align();
    if (release >= 27) go_func_ = tables_[5];
    out_.bytes.insert(out_.bytes.end(), later_trees.begin(), later_trees.end());
    for (size_t i = 0; i < 5; ++i)
      out_.Set(offsets + 8 * i, tables_[i] - header_, 8);
    return buckets_ = out_.Align();
  }

  void AddName(const Name& name) {
    if (!names_.contains(name.text)) {
      names_[name.text] = out_.AddText(name.text) - tables_[0];
    }
  }

  // Equal values are one step, as a change of 0 would end the table.
  size_t AddValues(const Function& function, auto value_of) {
    if (function.runs.empty()) return 0;
    const size_t start = out_.bytes.size();
    int64_t previous = -1;
    for (auto run = function.runs.begin(); run != function.runs.end();) {
      const int64_t value = value_of(*run);
      uint64_t quanta = 0;
      for (; run != function.runs.end() && value_of(*run) == value; ++run) {
        quanta += run->quanta;
      }
      out_.AddVarint(value >= previous ? 2 * (value - previous)
                                       : 2 * (previous - value) - 1);
      out_.AddVarint(quanta);
      previous = value;
    }
    out_.Add(0, 1);
    return start - tables_[3];
  }

  // Its number in the compilation unit of the function `index`.
  [[nodiscard]] int32_t FileIn(size_t index, int32_t file) const {
    const auto last = static_cast<int32_t>(program_.files.size() - 1);
    return index % 2 == 0 ? file : last - file;
  }

  void AddValueTables(size_t index) {
    using pclntab::Run;
    const Function& function = program_.functions[index];
    values_.push_back(
        {AddValues(function,
                   [&](const Run& run) { return FileIn(index, run.file); }),
         AddValues(function, [](const Run& run) { return run.line; }),
         function.calls.empty() ? 0 : AddValues(function, [](const Run& run) {
           return run.call;
         })});
  }

  void AddTree(size_t index) {
    const Function& function = program_.functions[index];
    trees_.push_back(out_.bytes.size());
    for (const InlinedCall& call : function.calls) {
      if (program_.release < 20) {
        out_.Add(function.runs[call.mark].call, 2);
        out_.Add(IdOf(call.callee), 2);
        out_.Add(FileIn(index, function.runs[call.mark].file), 4);
        out_.Add(function.runs[call.mark].line, 4);
      } else {
        out_.Add(IdOf(call.callee), 4);
      }
      out_.Add(names_[call.callee.text], 4);
      out_.Add(program_.OffsetOf(function, call.mark), 4);
      if (program_.release >= 20) out_.Add(call.callee.start_line, 4);
    }
  }

  void AddEntry(size_t index) {
    if (old()) return AddPointer(entries_[index]);
    out_.Add(entries_[index] - entries_[0], 4);
  }

  void WriteFunctions() {
    const size_t width = old() ? 8 : 4;
    const size_t count = program_.functions.size();
    for (size_t i = 0; i <= count; ++i) {
      AddEntry(i);
      if (i < count) out_.Add(0, width);
    }
    for (size_t i = 0; i < count; ++i) {
      out_.Set(tables_[4] + (2 * i + 1) * width, out_.Align() - tables_[4],
               width);
      WriteFunction(i);
    }
  }

  void WriteFunction(size_t index) {
    const Function& function = program_.functions[index];
    const bool inlines = !function.calls.empty();
    const size_t pcdata = function.more_pcdata + (inlines ? 3 : 0);
    const size_t funcdata = function.more_funcdata + (inlines ? 4 : 0);
    const auto [file, line, call] = values_[index];
    AddEntry(index);
    out_.Add(names_[function.name.text], 4);
    out_.Add(0, 8);
    for (const size_t field :
         {line, file, line, pcdata, index % 2 * program_.files.size()}) {
      out_.Add(field, 4);
    }
    if (program_.release >= 20) out_.Add(function.name.start_line, 4);
    out_.Add(IdOf(function.name), 3);
    out_.Add(funcdata, 1);
    // The others lead to tables too, so that reading the wrong one shows.
    for (size_t i = 0; i < pcdata; ++i) out_.Add(i == 2 ? call : line, 4);
    if (old() && funcdata > 0) out_.Align();
    for (size_t i = 0; i < funcdata; ++i) {
      if (i != 3 || !inlines) {
        old() ? out_.Add(0, 8) : out_.Add(0xffffffff, 4);
      } else if (old()) {
        AddPointer(kBase + trees_[index]);
      } else {
        out_.Add(trees_[index] - go_func_, 4);
      }
    }
  }

  void WriteBuildInformation() {
    if (program_.version.empty()) return;
    out_.AddText("\xff Go buildinf:\x08\x02");
    out_.Add(0, 15);
    out_.Add(program_.version.size(), 1);
    out_.AddText(program_.version);
    out_.Align();
  }

  void WriteModuleData() {
    AddPointer(kBase + header_);
    for (const size_t table : {0, 1, 2, 3, 4, 4}) {
      AddPointer(kBase + tables_[table]);
      for (int i = 0; i < 2; ++i)
        out_.Add(tables_[table + 1] - tables_[table], 8);
    }
    if (program_.release < 27) out_.Add(0, 8);
    if (program_.release >= 27) AddPointer(kBase + buckets_);
    for (int i = 0; i < 2; ++i) {
      AddPointer(entries_.front());
      AddPointer(entries_.back());
    }
    if (old()) return;
    if (program_.release < 27) {
      out_.Add(0, size_t{8} * (program_.release < 20 ? 14 : 16));
    } else {
      out_.Add(0, size_t{8} * 13);
      AddPointer(kBase + 64);  // `types`, and the size of their descriptors
      out_.Add(16, 8);
      AddPointer(kBase + 96);  // `etypes`, and the itabs' offset and size
      out_.Add(24, 8);
      out_.Add(8, 8);
      AddPointer(kBase);  // `rodata`
    }
    AddPointer(kBase + go_func_);
  }

  // Returns where the dynamic section starts.
  size_t WriteRelocations() {
    const size_t table = out_.Align();
    if (program_.pointers == Pointers::kFixed) return table;
    // No rule orders them.
    if (program_.c_code > 0)
      std::reverse(relocations_.begin(), relocations_.end());
    for (const auto& [address, value] : relocations_) {
      out_.Add(address, 8);
      out_.Add(program_.arm64 ? 1027 : 8, 8);
      out_.Add(value, 8);
    }
    const size_t dynamic = out_.Align();
    for (const uint64_t word : std::initializer_list<uint64_t>{
             7, kBase + table, 8, dynamic - table, 9, 24, 0, 0}) {
      out_.Add(word, 8);
    }
    return dynamic;
  }

  const Program& program_;
  std::vector<uint64_t> entries_;
  Output out_;
  size_t header_ = 0;
  std::array<size_t, 6> tables_{};  // Where each starts, and the last ends.
  size_t go_func_ = 0;
  size_t buckets_ = 0;
  std::map<std::string, size_t> names_;
  std::vector<std::array<size_t, 3>> values_;
  std::vector<size_t> trees_;
  std::vector<std::pair<uint64_t, uint64_t>> relocations_;
};

}  // namespace

std::vector<uint8_t> Link(const Program& program) {
  return Linker(program).Run();
}

}  // namespace plumbline::oracle::pclntab
