#include "harness/symbolize/unit_lines.h"

#include <dwarf.h>

#include "harness/symbolize/debug_files.h"

namespace plumbline::harness {
namespace {

std::string_view OrEmpty(const char* text) {
  return text != nullptr ? text : "";
}

std::vector<LineSequence> SequencesOf(Dwarf_Die unit) {
  // libdw has decompressed the section in place.
  Elf* elf = dwarf_getelf(dwarf_cu_getdwarf(unit.cu));
  Elf_Scn* section = SectionNamed(elf, ".debug_line");
  if (section == nullptr) section = SectionNamed(elf, ".zdebug_line");
  const Elf_Data* data = elf_getdata(section, nullptr);
  Dwarf_Attribute attribute;
  Dwarf_Word offset = 0;
  if (dwarf_formudata(dwarf_attr(&unit, DW_AT_stmt_list, &attribute),
                      &offset) != 0 ||
      data == nullptr || data->d_buf == nullptr || offset > data->d_size)
    return {};
  const ByteView bytes(static_cast<const uint8_t*>(data->d_buf), data->d_size);
  return RunLineProgram(bytes.subspan(offset),
                        elf_getident(elf, nullptr)[EI_DATA] == ELFDATA2MSB);
}

constexpr uint64_t kUnrelated = UINT64_MAX;

size_t CountUpTo(std::span<const LineRow> rows, uint64_t address) {
  return std::ranges::upper_bound(rows, address, {}, &LineRow::address) -
         rows.begin();
}

}  // namespace

Dwarf_Word NumberOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

std::string_view TextOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  return OrEmpty(
      dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute)));
}

// dwarf_decl_file does not know DWARF 5's file 0.
std::string_view DeclaredFile(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Word index = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute),
                      &index) == 0) {
    dwarf_getsrcfiles(dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr,
                                   nullptr, nullptr, nullptr, nullptr),
                      &files, nullptr);
  }
  return OrEmpty(dwarf_filesrc(files, index, nullptr, nullptr));
}

const LineRow* RowAt(std::span<const LineRow> rows, uint64_t address) {
  const size_t count = CountUpTo(rows, address);
  return count > 0 ? &rows[count - 1] : nullptr;
}

UnitLines::UnitLines(Dwarf_Die unit) : folder_(TextOf(unit, DW_AT_comp_dir)) {
  dwarf_getsrcfiles(&unit, &files_, nullptr);
  std::vector<RangeIndex<std::vector<LineRow>>::Range> kept;
  for (auto& [rows, dropped] : SequencesOf(unit)) {
    const uint64_t end = rows.back().address;
    rows.pop_back();
    if (dropped) {
      Append(dropped_rows_, rows);
    } else if (!rows.empty()) {
      kept.push_back({rows.front().address, end, std::move(rows)});
    }
  }
  sequences_ = RangeIndex<std::vector<LineRow>>(std::move(kept));
  std::ranges::sort(dropped_rows_, {}, &LineRow::address);
}

std::string_view UnitLines::File(uint64_t index) const {
  return OrEmpty(dwarf_filesrc(files_, index, nullptr, nullptr));
}

std::string UnitLines::PathOf(std::string_view file) const {
  if (file.empty() || file.starts_with('/') || !folder_.starts_with('/'))
    return std::string(file);
  return std::string(folder_).append("/").append(file);
}

// Code starts with a row on the line of its function's name, or soon after.
// This gives how soon, for the nearest of the rows at `address`, if any.
std::optional<uint64_t> UnitLines::Distance(Dwarf_Die function,
                                            std::span<const LineRow> rows,
                                            uint64_t address) const {
  // With link-time optimization, two units may spell one folder differently.
  const auto base_name = [](std::string_view path) {
    return path.substr(path.rfind('/') + 1);
  };
  int declared = 0;
  dwarf_decl_line(&function, &declared);
  std::string_view file = base_name(DeclaredFile(function));
  // With line tables only, it has no line, but starts before a call in it.
  Dwarf_Die call;
  const bool by_call = declared == 0 && dwarf_child(&function, &call) == 0;
  if (by_call) file = base_name(File(NumberOf(call, DW_AT_call_file)));
  std::optional<uint64_t> nearest;
  for (const LineRow& row : rows.subspan(CountUpTo(rows, address - 1))) {
    if (row.address != address) break;
    uint64_t lines = by_call ? NumberOf(call, DW_AT_call_line) - row.line
                             : uint64_t{row.line} - declared;
    // A row on the wrong side has wrapped around.
    if (lines > UINT32_MAX || base_name(File(row.file)) != file)
      lines = kUnrelated;
    nearest = std::min(nearest.value_or(kUnrelated), lines);
  }
  return nearest;
}

const LineRow* UnitLines::At(uint64_t address, Dwarf_Die* function) const {
  const auto all = sequences_.At(address);
  std::span<const LineRow> best;
  std::optional<uint64_t> nearest;
  for (const std::vector<LineRow>* rows : all) {
    const auto distance =
        function != nullptr && all.size() > 1
            ? Distance(*function, *rows, rows->front().address)
            : std::nullopt;
    if (!best.empty() && distance > nearest) continue;
    best = *rows;
    nearest = distance;
  }
  return RowAt(best, address);
}

bool UnitLines::WasDropped(Dwarf_Die function, uint64_t entry) const {
  if (!std::ranges::binary_search(dropped_rows_, entry, {}, &LineRow::address))
    return false;
  const auto dropped = Distance(function, dropped_rows_, entry);
  for (const std::vector<LineRow>* rows : sequences_.At(entry)) {
    const auto kept = Distance(function, *rows, entry);
    if (kept && kept <= dropped) return false;
  }
  return true;
}

}  // namespace plumbline::harness
