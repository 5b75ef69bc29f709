#include "harness/tools/stacks/unwinder.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <utility>

#include "harness/symbolize/names.h"
#include "harness/tools/stacks/loaded_elf.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr uint64_t kStackPage = 4096;
constexpr uint64_t kLargestStack = uint64_t{1} << 28;
constexpr size_t kMostActivations = size_t{1} << 20;
constexpr uint64_t kRedZone = 128;
constexpr uint64_t kLargestVdso = 8 * kStackPage;
// DWARF's numbers.
constexpr unsigned kRbx = 3;
constexpr unsigned kRbp = 6;
constexpr unsigned kStackPointer = 7;
constexpr unsigned kProgramCounter = 16;

}  // namespace

std::optional<Registers> RegistersOf(const frames::KernelThread& stopped) {
  constexpr std::array kPlaces = {10, 12, 11, 5, 13, 14, 4, 19, 9,
                                  8,  7,  6,  3, 2,  1,  0, 16};
  if (stopped.registers.size() != kRegisterCount) return std::nullopt;
  Registers registers;
  for (size_t i = 0; i < registers.size(); ++i)
    registers[i] = stopped.registers[kPlaces[i]];
  return registers;
}

Registers RegistersOf(const frames::Sleep& sleep) {
  Registers registers;
  registers[kStackPointer] = sleep.stack_pointer;
  registers[kProgramCounter] = sleep.program_counter;
  return registers;
}

StackCopy::StackCopy(frames::Memory& memory, const Registers& its_registers,
                     uint64_t pthread)
    : registers(its_registers),
      start(registers[kStackPointer].value() - kRedZone) {
  // A thread's own record tops its stack. Nothing is mapped above the main
  // one's.
  if (pthread - start < kLargestStack) {
    bytes.resize(pthread - start);
    if (memory.Read(start, bytes)) return;
    bytes.clear();
  }
  for (Bytes page(kStackPage - start % kStackPage);
       bytes.size() < kLargestStack && memory.Read(start + bytes.size(), page);
       page.resize(kStackPage))
    Append(bytes, page);
}

Unwinder::Unwinder(frames::Memory& memory,
                   std::vector<frames::Mapping> mappings, FileOf file_of,
                   BinaryOptions debug_search)
    : memory_(memory),
      mappings_(std::move(mappings)),
      file_of_(std::move(file_of)),
      debug_search_(std::move(debug_search)) {
  for (const frames::Mapping& mapping : mappings_) {
    if (mapping.file_offset == 0 && StartsElf(memory_, mapping.start) &&
        // A small file's first page is mapped once for each of its segments.
        (modules_.empty() || modules_.back().first.path != mapping.path ||
         modules_.back().end != mapping.start)) {
      modules_.push_back({this, mapping});
    }
    if (!modules_.empty() && modules_.back().first.path == mapping.path)
      modules_.back().end = mapping.end;
  }
}

Unwinder::Module* Unwinder::ModuleAt(uint64_t address) {
  for (Module& module : modules_) {
    if (address >= module.first.start && address < module.end) return &module;
  }
  return nullptr;
}

// The kernel's own library is in no file, and so in no list of them.
void Unwinder::AddVdsoAt(uint64_t address) {
  for (uint64_t start = address / kStackPage * kStackPage;
       address - start < kLargestVdso && ModuleAt(start) == nullptr;
       start -= kStackPage) {
    if (!StartsElf(memory_, start)) continue;
    mappings_.push_back(
        {start, start + LoadedElf(memory_, start).size(), 0, "[vdso]"});
    modules_.push_back({this, mappings_.back(), mappings_.back().end});
    session_.reset();
    return;
  }
}

const std::string& Unwinder::FileFor(Module& module) {
  if (module.file.empty()) module.file = file_of_(module.first);
  if (module.file.empty()) {
    if (!scratch_) scratch_.emplace();
    module.file = scratch_->Write(Format("{:x}", module.first.start),
                                  LoadedElf(memory_, module.first.start));
  }
  return module.file;
}

Dwfl* Unwinder::Session() {
  static constexpr Dwfl_Callbacks kFiles = {
      .find_elf =
          [](Dwfl_Module*, void** data, const char*, Dwarf_Addr, char**,
             Elf**) {
            auto& module = *static_cast<Module*>(*data);
            return open(module.owner->FileFor(module).c_str(),
                        O_RDONLY | O_CLOEXEC);
          },
      .find_debuginfo = [](auto...) { return -1; }};
  static constexpr Dwfl_Thread_Callbacks kThread = {
      .next_thread = [](Dwfl*, void*, void**) { return 0; },
      .get_thread = [](Dwfl*, pid_t, void* self,
                       void** data) { return (*data = self) != nullptr; },
      .memory_read =
          [](Dwfl*, Dwarf_Addr address, Dwarf_Word* word, void* data) {
            auto& self = *static_cast<Unwinder*>(data);
            const Bytes& copy = self.stack_->bytes;
            const uint64_t at = address - self.stack_->start;
            if (at >= copy.size() || copy.size() - at < sizeof *word)
              return self.memory_.Read(
                  address, {reinterpret_cast<uint8_t*>(word), sizeof *word});
            std::memcpy(word, &copy[at], sizeof *word);
            return true;
          },
      .set_initial_registers =
          [](Dwfl_Thread* thread, void* self) {
            const Registers& values = static_cast<Unwinder*>(self)->callee_;
            for (int i = 0; i < std::ssize(values); ++i) {
              if (values[i])
                dwfl_thread_state_registers(thread, i, 1, &*values[i]);
            }
            return true;
          }};
  if (!session_) {
    session_.reset(dwfl_begin(&kFiles));
    for (Module& module : modules_) {
      void** data = nullptr;
      dwfl_module_info(
          dwfl_report_module(session_.get(), module.first.path.c_str(),
                             module.first.start, module.end),
          &data, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
      if (data != nullptr) *data = &module;
    }
    dwfl_report_end(session_.get(), nullptr, nullptr);
    dwfl_attach_state(session_.get(), nullptr, 1, &kThread, this);
  }
  return session_.get();
}

// With the address at which it starts to hold. Null if there is none.
std::shared_ptr<Dwarf_Frame> Unwinder::FindRow(uint64_t address,
                                               uint64_t& start) {
  if (ModuleAt(address) == nullptr) return nullptr;
  Dwfl_Module* module = dwfl_addrmodule(Session(), address);
  for (const auto table : {dwfl_module_eh_cfi, dwfl_module_dwarf_cfi}) {
    Dwarf_Addr bias = 0;
    Dwarf_CFI* rows = table(module, &bias);
    Dwarf_Frame* row = nullptr;
    if (dwarf_cfi_addrframe(rows, address - bias, &row) != 0) continue;
    dwarf_frame_info(row, &start, nullptr, nullptr);
    start += bias;
    return {row, std::free};
  }
  return nullptr;
}

Unwinder::Row Unwinder::RowAt(uint64_t address) {
  uint64_t start = 0;
  const std::shared_ptr<Dwarf_Frame> row = FindRow(address, start);
  if (!row) return Row::kMissing;
  std::array<Dwarf_Op, 3> space{};
  Dwarf_Op* rule = nullptr;
  size_t size = 1;
  dwarf_frame_register(row.get(), kProgramCounter, space.data(), &rule, &size);
  return size == 0 && rule != nullptr ? Row::kRoot : Row::kHasCaller;
}

// The kernel does not tell a sleeping thread's rbp. But a function sets it just
// above the registers that it saves, and the space that it then takes.
std::vector<uint64_t> Unwinder::LikelyFramePointers() {
  uint64_t start = 0;
  std::shared_ptr<Dwarf_Frame> row =
      FindRow(callee_[kProgramCounter].value(), start);
  uint64_t size = 0;
  for (unsigned saved = 0; row && saved < kProgramCounter; ++saved) {
    std::array<Dwarf_Op, 3> space{};
    Dwarf_Op* rule = nullptr;
    size_t length = 0;
    dwarf_frame_register(row.get(), static_cast<int>(saved), space.data(),
                         &rule, &length);
    if (saved != kRbp && saved != kStackPointer && length > 0) size += 8;
  }
  // Back to the row that follows `push %rbp`. libffi's stub has none, and keeps
  // rbp just above its callee's arguments.
  for (Dwarf_Op* rule = nullptr; row; row = FindRow(start - 1, start)) {
    size_t length = 0;
    dwarf_frame_cfa(row.get(), &rule, &length);
    if (length != 1 || rule->number != kStackPointer) continue;
    if (rule->number2 == 8) return {callee_[kStackPointer].value()};
    if (rule->number2 == 16) break;
  }
  std::array<uint8_t, 64> code{};
  if (!row || !memory_.Read(start, code)) return {};
  for (size_t i = 0; i + 7 <= code.size(); ++i) {
    // sub $N, %rsp, with one byte of N or four.
    if (code[i] != 0x48 || (code[i + 1] | 2) != 0x83 || code[i + 2] != 0xec)
      continue;
    uint32_t taken = 0;
    std::memcpy(&taken, &code[i + 3], code[i + 1] == 0x83 ? 1 : 4);
    size += taken;
    break;
  }
  // It may also have pushed a word for alignment, or arguments.
  const uint64_t least = callee_[kStackPointer].value() + size;
  return {least, least + 8, least + 16};
}

// Older C libraries give it no unwind row, and it may have lost its name.
bool Unwinder::IsEntryPoint(uint64_t address, const Unwound& callees) {
  return FramesAt(address).back().function == "_start" ||
         (!callees.activations.empty() &&
          Contains(FramesAt(callees.activations.back().address).back().function,
                   "__libc_start_main"));
}

// The registers of the frame that called `callee_`'s, with an address in the
// call. One step at a time, as libdwfl loses an rbx that a row leaves alone.
std::optional<Registers> Unwinder::Caller() {
  std::vector<Registers> found;
  const auto take = [](Dwfl_Frame* frame, void* data) -> int {
    auto& both = *static_cast<std::vector<Registers>*>(data);
    Dwarf_Addr address = 0;
    bool is_running = false;
    if (!dwfl_frame_pc(frame, &address, &is_running)) return DWARF_CB_ABORT;
    Registers& registers = both.emplace_back();
    for (unsigned i = 0; i < kProgramCounter; ++i) {
      if (Dwarf_Word value = 0; dwfl_frame_reg(frame, i, &value) == 0)
        registers[i] = value;
    }
    registers[kProgramCounter] = address - (is_running ? 0 : 1);
    return both.size() == 1 ? DWARF_CB_OK : DWARF_CB_ABORT;
  };
  dwfl_getthread_frames(Session(), 1, take, &found);
  if (found.size() < 2 || !found[1][kStackPointer]) return std::nullopt;
  if (!found[1][kRbx]) found[1][kRbx] = callee_[kRbx];
  return found[1];
}

Unwound Unwinder::Unwind(const StackCopy& stack) {
  stack_ = &stack;
  Unwound unwound = UnwindFrom(stack.registers);
  if (unwound.problem.empty() || callee_[kRbp]) return unwound;
  // One is believed only if it leads to the root.
  Registers stuck = callee_;
  for (const uint64_t rbp : LikelyFramePointers()) {
    stuck[kRbp] = rbp;
    Unwound rest = UnwindFrom(stuck);
    if (!rest.problem.empty()) continue;
    rest.activations.insert(rest.activations.begin(),
                            unwound.activations.begin(),
                            unwound.activations.end() - 1);
    return rest;
  }
  return unwound;
}

Unwound Unwinder::UnwindFrom(Registers registers) {
  Unwound unwound;
  const auto note = [&](const std::string& problem) {
    if (unwound.problem.empty()) unwound.problem = problem;
  };
  std::set<std::pair<uint64_t, uint64_t>> seen;
  for (callee_ = registers;;) {
    const uint64_t address = callee_[kProgramCounter].value();
    if (!seen.emplace(address, callee_[kStackPointer].value()).second) {
      note(Format("unwinding ended early at {:#x}: the stack loops", address));
      return unwound;
    }
    AddVdsoAt(address);
    const Row row = RowAt(address);
    const bool is_root = row == Row::kRoot || (row == Row::kMissing &&
                                               IsEntryPoint(address, unwound));
    unwound.activations.push_back({address, callee_[kStackPointer].value()});
    if (is_root) return unwound;
    const auto place = [&] {
      const Module* module = ModuleAt(address);
      return Format(
          "{:#x}, in {}{}", address,
          module == nullptr ? "generated code, such as a JIT's"
                            : module->first.path,
          row == Row::kMissing ? ", which no unwind table covers" : "");
    };
    const std::optional<Registers> caller = Caller();
    if (!caller || unwound.activations.size() == kMostActivations) {
      note(caller ? "unwinding ended early: too many frames"
                  : "unwinding ended early at " + place());
      return unwound;
    }
    // libdwfl has followed the frame pointer, which may be a caller's.
    if (row == Row::kMissing) note("frames may be missing below " + place());
    callee_ = *caller;
  }
}

const std::vector<NativeFrame>& Unwinder::FramesAt(uint64_t address) {
  const auto [entry, is_new] =
      frames_.try_emplace(address, 1, NativeFrame{.address = address});
  std::vector<NativeFrame>& chain = entry->second;
  if (!is_new) return chain;
  Module* module = ModuleAt(address);
  const auto mapping =
      std::ranges::find_if(mappings_, [&](const frames::Mapping& each) {
        return address >= each.start && address < each.end;
      });
  if (module == nullptr || mapping == mappings_.end()) return chain;
  chain[0].module = mapping->path;
  if (!std::exchange(module->opened, true)) {
    BinaryOptions options = debug_search_;
    options.path = FileFor(*module);
    try {
      module->binary = std::make_unique<Binary>(options, "");
    } catch (const InputError&) {
      return chain;  // It has no symbols, so its frames have only their
                     // addresses.
    }
  }
  const auto linked =
      module->binary
          ? module->binary->LinkedAddress(
                address, {mapping->start, mapping->end, mapping->file_offset})
          : std::nullopt;
  if (!linked) return chain;
  for (const SourceFrame& frame : module->binary->FramesAt(*linked))
    chain.insert(chain.end() - 1, {Demangle(frame.symbol()), frame.file,
                                   frame.line, mapping->path, address, true});
  if (chain.size() > 1) chain.pop_back();
  chain.back().inlined = false;
  return chain;
}

std::vector<std::optional<NativeStack>> Unwinder::Name(
    const Unwound& unwound,
    const std::vector<std::vector<uint64_t>>& evaluations) {
  std::vector<std::optional<NativeStack>> stacks(evaluations.size());
  std::map<uint64_t, size_t> owners;  // Of the evaluations not yet met.
  size_t owner = 0;
  for (size_t i = 0; i < evaluations.size(); ++i) {
    for (const uint64_t address : evaluations[i]) owners[address] = owner = i;
  }
  std::vector<NativeFrame> called;
  const auto give = [&] {
    if (!stacks[owner]) stacks[owner].emplace();
    std::vector<NativeFrame>& frames = stacks[owner]->frames;
    Append(frames, called);
    called.clear();
  };
  const std::vector<Unwound::Activation>& all = unwound.activations;
  for (size_t i = 0; i < all.size(); ++i) {
    std::vector<NativeFrame> chain = FramesAt(all[i].address);
    const auto held = owners.lower_bound(all[i].stack_pointer);
    const bool evaluates = held != owners.end() && i + 1 < all.size() &&
                           held->first < all[i + 1].stack_pointer;
    // It is a part that has lost its symbol, or the function was inlined here.
    if (evaluates && std::ranges::none_of(chain, [](const NativeFrame& frame) {
          return frames::IsEvaluationFunction(frame.function);
        })) {
      if (!chain[0].function.empty())
        chain.insert(chain.begin(), {.module = chain[0].module,
                                     .address = all[i].address,
                                     .inlined = true});
      chain[0].function = "_PyEval_EvalFrameDefault";
    }
    Append(called, chain);
    if (!evaluates) continue;
    owner = owners.extract(held).mapped();
    give();
  }
  give();
  stacks[owner]->problem = unwound.problem;
  for (const auto& [address, unmet] : owners) {
    if (!stacks[unmet]) stacks[unmet].emplace();
    stacks[unmet]->problem = unwound.problem;
  }
  return stacks;
}

}  // namespace plumbline::harness
