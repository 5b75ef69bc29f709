#include "harness/subjects/frames/unwinder.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "harness/subjects/frames/loaded_elf.h"
#include "harness/symbolize/names.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr uint64_t kStackPage = 4096;
constexpr uint64_t kLargestStack = uint64_t{1} << 28;
constexpr size_t kMostActivations = size_t{1} << 20;
constexpr unsigned kDwarfStackPointer = 7;
// For each of DWARF's registers, its place in `user_regs_struct`.
constexpr std::array<size_t, 17> kRegisterPlaces = {
    10, 12, 11, 5, 13, 14, 4, kStackPointer,  9,
    8,  7,  6,  3, 2,  1,  0, kProgramCounter};

}  // namespace

StackCopy::StackCopy(frames::Memory& memory,
                     std::vector<uint64_t> its_registers)
    : registers(std::move(its_registers)),
      start(registers.at(kStackPointer) / kStackPage * kStackPage) {
  // A thread's own record tops its stack. Nothing is mapped above the main
  // one's.
  const uint64_t size = registers.at(kThreadPointer) - start;
  if (size < kLargestStack) {
    bytes.resize(size);
    if (memory.Read(start, bytes)) return;
    bytes.clear();
  }
  for (std::array<uint8_t, kStackPage> page{};
       bytes.size() < kLargestStack && memory.Read(start + bytes.size(), page);)
    bytes.insert(bytes.end(), page.begin(), page.end());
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

// The kernel's own library is in no file, and so in no list of them.
void Unwinder::AddVdsoAt(uint64_t address) {
  constexpr uint64_t kVdsoSize = 2 * kStackPage;
  for (const Module& module : modules_) {
    if (address >= module.first.start && address < module.end) return;
  }
  for (const uint64_t back : {uint64_t{0}, kStackPage}) {
    const uint64_t start = address / kStackPage * kStackPage - back;
    if (!StartsElf(memory_, start)) continue;
    mappings_.push_back({start, start + kVdsoSize, 0, "[vdso]"});
    modules_.push_back({this, mappings_.back(), start + kVdsoSize});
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

std::vector<Unwinder::Activation> Unwinder::Activations(std::string& problem) {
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
            std::array<Dwarf_Word, kRegisterPlaces.size()> values{};
            for (size_t i = 0; i < values.size(); ++i)
              values[i] = static_cast<Unwinder*>(self)
                              ->stack_->registers[kRegisterPlaces[i]];
            return dwfl_thread_state_registers(thread, 0, values.size(),
                                               values.data());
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
  std::vector<Activation> found;
  const auto take = [](Dwfl_Frame* frame, void* data) -> int {
    auto& all = *static_cast<std::vector<Activation>*>(data);
    Activation next{};
    bool is_running = false;
    if (all.size() == kMostActivations ||
        !dwfl_frame_pc(frame, &next.address, &is_running))
      return DWARF_CB_ABORT;
    next.address -= is_running ? 0 : 1;
    dwfl_frame_reg(frame, kDwarfStackPointer, &next.stack_pointer);
    all.push_back(next);
    return DWARF_CB_OK;
  };
  const int end = dwfl_getthread_frames(session_.get(), 1, take, &found);
  if (end != 0)
    problem = Format(
        "unwinding ended early: {}",
        found.size() == kMostActivations ? "too many frames" : dwfl_errmsg(-1));
  return found;
}

const std::vector<NativeFrame>& Unwinder::FramesAt(uint64_t address) {
  const auto [entry, is_new] =
      frames_.try_emplace(address, 1, NativeFrame{.address = address});
  std::vector<NativeFrame>& chain = entry->second;
  if (!is_new) return chain;
  const auto module =
      std::find_if(modules_.begin(), modules_.end(), [&](const Module& each) {
        return address >= each.first.start && address < each.end;
      });
  const auto mapping = std::find_if(
      mappings_.begin(), mappings_.end(), [&](const frames::Mapping& each) {
        return address >= each.start && address < each.end;
      });
  if (module == modules_.end() || mapping == mappings_.end()) return chain;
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

NativeStack Unwinder::Unwind(const StackCopy& stack,
                             std::vector<uint64_t> evaluations) {
  stack_ = &stack;
  AddVdsoAt(stack.registers[kProgramCounter]);
  std::sort(evaluations.begin(), evaluations.end());
  NativeStack native;
  const std::vector<Activation> all = Activations(native.problem);
  for (size_t i = 0; i < all.size(); ++i) {
    std::vector<NativeFrame> chain = FramesAt(all[i].address);
    const auto held = std::lower_bound(evaluations.begin(), evaluations.end(),
                                       all[i].stack_pointer);
    const bool evaluates = held != evaluations.end() && i + 1 < all.size() &&
                           *held < all[i + 1].stack_pointer;
    // It is a part that has lost its symbol, or the function was inlined here.
    if (evaluates &&
        std::none_of(chain.begin(), chain.end(), [](const NativeFrame& frame) {
          return frames::IsEvaluationFunction(frame.function);
        })) {
      if (!chain[0].function.empty())
        chain.insert(chain.begin(), {.module = chain[0].module,
                                     .address = all[i].address,
                                     .inlined = true});
      chain[0].function = "_PyEval_EvalFrameDefault";
    }
    native.frames.insert(native.frames.end(), chain.begin(), chain.end());
  }
  return native;
}

}  // namespace plumbline::harness
