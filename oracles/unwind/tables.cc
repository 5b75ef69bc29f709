#include "oracles/unwind/tables.h"

#include <cxxabi.h>
#include <dwarf.h>

#include <cstring>
#include <fstream>
#include <sstream>

namespace plumbline::oracle::unwind {
namespace {

constexpr std::array kNames = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi",
                               "rbp", "rsp", "r8",  "r9",  "r10", "r11",
                               "r12", "r13", "r14", "r15", "rip"};

Value Combined(uint8_t atom, uint64_t left, uint64_t right) {
  switch (atom) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << (right % 64);
    case DW_OP_ge:
      return static_cast<int64_t>(left) >= static_cast<int64_t>(right);
    default:
      return std::nullopt;
  }
}

// It knows the operations that compilers and linkers write.
Value Evaluate(const Row::Rule& rule, const Registers& registers,
               Value frame_address, const Sample& sample) {
  std::vector<uint64_t> stack;
  const auto pop = [&] {
    const uint64_t top = stack.empty() ? 0 : stack.back();
    if (!stack.empty()) stack.pop_back();
    return top;
  };
  const auto from = [&](uint64_t number, uint64_t offset) -> Value {
    if (number > kRip || !registers[number]) return std::nullopt;
    return *registers[number] + offset;
  };
  for (const auto& [atom, first, second, place] : rule) {
    Value value;
    if (atom == DW_OP_call_frame_cfa) {
      value = frame_address;
    } else if (atom == DW_OP_regx || atom == DW_OP_bregx) {
      value = from(first, atom == DW_OP_bregx ? second : 0);
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
      value = from(atom - DW_OP_breg0, first);
    } else if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
      value = atom - DW_OP_lit0;
    } else if (atom == DW_OP_plus_uconst || atom == DW_OP_stack_value) {
      value = pop() + (atom == DW_OP_plus_uconst ? first : 0);
    } else if (atom == DW_OP_deref) {
      value = sample.Word(pop());
    } else {
      const uint64_t right = pop();
      value = Combined(atom, pop(), right);
    }
    if (!value) return std::nullopt;
    stack.push_back(*value);
  }
  return pop();
}

std::string Signed(uint64_t offset) {
  const auto number = static_cast<int64_t>(offset);
  return (number < 0 ? "" : "+") + std::to_string(number);
}

std::string Hex(uint64_t number) {
  std::ostringstream text;
  text << "0x" << std::hex << number;
  return text.str();
}

}  // namespace

Value Sample::Word(uint64_t address) const {
  uint64_t word = 0;
  const uint64_t at = address - stack_address;
  if (at >= stack.size() || stack.size() - at < sizeof word) return {};
  std::memcpy(&word, &stack[at], sizeof word);
  return word;
}

Registers Row::Caller(const Registers& callee, const Sample& sample) const {
  const Value address = Evaluate(frame_address, callee, {}, sample);
  Registers caller = callee;
  caller[kRsp] = address;
  for (size_t i = 0; i < rules.size(); ++i) {
    if (rules[i].empty()) continue;
    const uint8_t last = rules[i].back().atom;
    Value& value = caller[i] = Evaluate(rules[i], callee, address, sample);
    if (value && last != DW_OP_stack_value && last != DW_OP_regx)
      value = sample.Word(*value);
  }
  return caller;
}

std::optional<size_t> Row::Base() const {
  if (frame_address.size() != 1 || frame_address[0].atom != DW_OP_bregx)
    return std::nullopt;
  return frame_address[0].number;
}

std::string Row::Text() const {
  const auto base = Base();
  std::string text = is_signal ? "a signal frame: CFA = " : "CFA = ";
  text += base ? kNames.at(*base) + Signed(frame_address[0].number2)
               : "an expression";
  for (size_t i = 0; i < rules.size() && !is_signal; ++i) {
    const Rule& rule = rules[i];
    if (rule.empty() || i == kRsp) continue;
    text += std::string(", ") + kNames[i];
    if (rule.back().atom == DW_OP_regx) {
      text += std::string(" in ") + kNames.at(rule.back().number);
    } else if (rule.size() == 1 || rule.back().atom == DW_OP_plus_uconst) {
      text += " at CFA" + Signed(rule.size() == 1 ? 0 : rule.back().number);
    } else {
      text += " by an expression";
    }
  }
  return text;
}

Tables::Tables(std::string its_maps)
    : maps(std::move(its_maps)), session_(nullptr, dwfl_end) {
  // With no debug files, names do not depend on what else is installed.
  static constexpr Dwfl_Callbacks kFiles = {
      .find_elf = dwfl_linux_proc_find_elf,
      .find_debuginfo = [](auto...) { return -1; }};
  session_.reset(dwfl_begin(&kFiles));
  std::istringstream lines(maps);
  for (std::string line, access, ignored; std::getline(lines, line);) {
    Mapping mapping;
    std::istringstream words(line);
    (words >> std::hex >> mapping.start).ignore() >> mapping.end >> access >>
        mapping.offset >> ignored >> ignored >> std::ws;
    if (!std::getline(words, mapping.path) || mapping.path[0] != '/') continue;
    mapping.is_code = access.find('x') != std::string::npos;
    mappings.push_back(mapping);
  }
  for (size_t first = 0, i = 0; i < mappings.size(); ++i) {
    if (i + 1 < mappings.size() && mappings[i + 1].path == mappings[i].path)
      continue;
    dwfl_report_module(session_.get(), mappings[i].path.c_str(),
                       mappings[first].start, mappings[i].end);
    first = i + 1;
  }
  dwfl_report_end(session_.get(), nullptr, nullptr);
}

const Row* Tables::RowAt(uint64_t address) {
  if (MappingAt(address) == nullptr) return nullptr;
  const auto [entry, is_new] = rows_.try_emplace(address);
  std::optional<Row>& row = entry->second;
  if (!is_new) return row ? &*row : nullptr;
  Dwarf_Addr bias = 0;
  Dwarf_CFI* table =
      dwfl_module_eh_cfi(dwfl_addrmodule(session_.get(), address), &bias);
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(table, address - bias, &frame) != 0) return nullptr;
  const std::unique_ptr<void, void (*)(void*)> owner(frame, std::free);
  row.emplace();
  dwarf_frame_info(frame, &row->start, nullptr, &row->is_signal);
  row->start += bias;
  Dwarf_Op* rule = nullptr;
  size_t size = 0;
  if (dwarf_frame_cfa(frame, &rule, &size) == 0)
    row->frame_address.assign(rule, rule + size);
  for (size_t i = 0; i < row->rules.size(); ++i) {
    std::array<Dwarf_Op, 3> space = {};
    if (dwarf_frame_register(frame, static_cast<int>(i), space.data(), &rule,
                             &size) == 0)
      row->rules[i].assign(rule, rule + size);
  }
  return &*row;
}

std::span<const uint8_t> Tables::InstructionsAt(uint64_t address,
                                                uint64_t& start) {
  Dwfl_Module* module = dwfl_addrmodule(session_.get(), address);
  const auto [entry, is_new] = instructions_.try_emplace(module);
  Dwarf_Addr bias = 0;
  Elf* elf = dwfl_module_getelf(module, &bias);
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  GElf_Shdr header = {};
  for (Elf_Scn* section = nullptr;
       is_new && gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
    if (std::strcmp(elf_strptr(elf, names, header.sh_name), ".eh_frame") != 0)
      continue;
    Elf_Data* data = elf_rawdata(section, nullptr);
    const auto* identity =
        reinterpret_cast<uint8_t*>(elf_getident(elf, nullptr));
    Dwarf_CFI_Entry record;
    for (Dwarf_Off at = 0;
         dwarf_next_cfi(identity, data, true, at, &at, &record) == 0;) {
      if (dwarf_cfi_cie_p(&record)) continue;
      // Its start, relative to that field, its size, and the size of what else
      // comes before the instructions.
      const uint8_t* fields = record.fde.start;
      int32_t distance = 0;
      std::memcpy(&distance, fields, sizeof distance);
      entry->second[bias + header.sh_addr + distance +
                    (fields - static_cast<uint8_t*>(data->d_buf))] = {
          std::min(fields + 9 + fields[8], record.fde.end), record.fde.end};
    }
  }
  auto found = entry->second.upper_bound(address);
  if (found == entry->second.begin()) return {};
  start = (--found)->first;
  return found->second;
}

std::string Tables::FunctionAt(uint64_t address) {
  const std::string name = NameOf(address);
  return name.substr(0, name.rfind("+0x"));
}

std::string Tables::NameOf(uint64_t address) {
  const Mapping* mapping = MappingAt(address);
  if (mapping == nullptr || !mapping->is_code) return "no code";
  std::string& name = names_[address];
  if (!name.empty()) return name;
  GElf_Off offset = 0;
  GElf_Sym symbol = {};
  const char* function =
      dwfl_module_addrinfo(dwfl_addrmodule(session_.get(), address), address,
                           &offset, &symbol, nullptr, nullptr, nullptr);
  name = mapping->path.substr(mapping->path.rfind('/') + 1);
  if (function == nullptr || offset >= symbol.st_size)
    return name += "+" + Hex(LinkedAddress(address));
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(function, nullptr, nullptr, nullptr), std::free);
  name += std::string(" ") + (plain ? plain.get() : function);
  return name += "+" + Hex(offset);
}

uint64_t Tables::LinkedAddress(uint64_t address) {
  Dwarf_Addr bias = 0;
  dwfl_module_getelf(dwfl_addrmodule(session_.get(), address), &bias);
  return address - bias;
}

const Mapping* Tables::MappingAt(uint64_t address) const {
  for (const Mapping& each : mappings) {
    if (address >= each.start && address < each.end) return &each;
  }
  return nullptr;
}

bool Tables::Read(uint64_t address, std::span<uint8_t> out) const {
  const Mapping* mapping = MappingAt(address);
  if (mapping == nullptr) return false;
  std::ifstream file(mapping->path, std::ios::binary);
  file.seekg(
      static_cast<std::streamoff>(address - mapping->start + mapping->offset));
  return file.read(reinterpret_cast<char*>(out.data()), std::ssize(out)).good();
}

}  // namespace plumbline::oracle::unwind
