#include "harness/probe/python_memory.h"

#include <algorithm>

#include "harness/tools/stacks/capture.h"
#include "support/format.h"
#include "targets/frames/image.h"

namespace plumbline::harness {

using targets::frames::kPage;

constexpr uint64_t kHead = 64;  // Of something that a walker need not read.

PythonMemory::PythonMemory(pid_t pid)
    : process_(pid), runtime_(RequireRuntime(process_)) {
  std::string why_not;
  const auto layout = LayoutOf(process_, runtime_, why_not);
  if (!layout) throw InputError(why_not);
  layout_ = *layout;
}

uint64_t PythonMemory::Word(uint64_t object, frames::Offset field,
                            size_t size) {
  uint64_t value = 0;
  const std::span bytes(reinterpret_cast<uint8_t*>(&value), size);
  return object != 0 && field != frames::kAbsent &&
                 process_.Read(object + field, bytes)
             ? value
             : 0;
}

std::string PythonMemory::Text(uint64_t str) {
  Bytes text(std::min(Word(str, layout_.str.length), kHead));
  return process_.Read(str + layout_.str.ascii_data, text)
             ? std::string(AsText(text))
             : "";
}

std::map<uint64_t, std::vector<uint64_t>> PythonMemory::Threads() {
  std::map<uint64_t, std::vector<uint64_t>> all;
  for (uint64_t each = Word(runtime_.address, layout_.runtime.interpreters);
       each != 0; each = Word(each, layout_.interpreter.next)) {
    std::vector<uint64_t>& threads = all[each];
    for (uint64_t thread = Word(each, layout_.interpreter.threads); thread != 0;
         thread = Word(thread, layout_.thread.next))
      threads.push_back(thread);
  }
  return all;
}

std::vector<RawFrame> PythonMemory::Chain(uint64_t thread) {
  const frames::Layout::Frame& fields = layout_.frame;
  std::vector<RawFrame> chain;
  for (uint64_t frame =
           Word(thread, layout_.thread.frame) |
           Word(Word(thread, layout_.thread.cframe), layout_.cframe.frame);
       frame != 0 &&
       std::ranges::find(chain, frame, &RawFrame::address) == chain.end();
       frame = Word(frame, fields.previous)) {
    const uint64_t code = Word(frame, fields.code) & ~fields.code_tag_bits;
    // A free-threaded build's other threads may each run a copy.
    const uint64_t copy = Word(frame, fields.bytecode_copy, 4);
    const uint64_t start =
        copy == 0 ? code + layout_.code.size
                  : Word(Word(code, layout_.code.copies) + 8 * copy,
                         layout_.copies.entries);
    chain.push_back(
        {frame, code, Word(frame, fields.owner, 1),
         fields.instruction == frames::kAbsent
             ? static_cast<int32_t>(Word(frame, fields.instruction_index, 4))
             : static_cast<int64_t>(Word(frame, fields.instruction) - start) /
                   2});
  }
  return chain;
}

bool PythonMemory::HasStarted(const RawFrame& frame) {
  return frame.unit >= static_cast<int64_t>(
                           Word(frame.code, layout_.code.first_traceable, 4));
}

void PythonMemory::Keep(uint64_t address, uint64_t size) {
  for (uint64_t done = 0; done < address % kPage + size; done += kPage)
    kept_.insert(address - address % kPage + done);
}

// Only `type` is its own type.
bool PythonMemory::IsObject(uint64_t address) {
  for (int i = 0; i < 3; ++i) address = Word(address, layout_.object.type);
  return address != 0 && Word(address, layout_.object.type) == address;
}

// As if it were a str of the widest characters, which covers the other kinds.
void PythonMemory::KeepObject(uint64_t object) {
  constexpr uint64_t kLongest = 1 << 15;
  Keep(object, kHead);
  if (!IsObject(object)) return;
  const uint64_t length = Word(object, layout_.object.length);
  const uint64_t data = length < kLongest ? 4 * length : 0;
  Keep(object, layout_.code.size + data);
  const uint64_t own = Word(object, layout_.object.type);
  // A subclass of str has its characters apart.
  if ((Word(own, layout_.type.flags) & layout_.type.heap_flag) != 0)
    Keep(Word(object, layout_.str.data_pointer), data + 1);
  for (uint64_t type = own; IsObject(type);
       type = Word(type, layout_.type.base)) {
    Keep(type, layout_.type.subclasses);
    Keep(Word(type, layout_.type.name), kHead);
  }
}

// A shim's other fields are never written, and may point anywhere.
void PythonMemory::KeepFrame(const RawFrame& frame) {
  Keep(frame.address, layout_.frame.size + kHead);
  for (int field = 0; field < layout_.frame.size; field += 8) {
    const uint64_t word =
        Word(frame.address, field) & ~layout_.frame.code_tag_bits;
    if (IsObject(word)) Keep(word, kHead);
  }
  if (!IsObject(frame.code)) return;
  KeepObject(frame.code);
  for (int field = 0; field < layout_.code.size; field += 8)
    KeepObject(Word(frame.code, field));
  Keep(Word(frame.address, layout_.frame.instruction), 2);
}

targets::frames::RealMemory PythonMemory::Record(
    std::vector<oracle::frames::Stacks> truths) {
  // Past these are only allocators, caches and static objects.
  constexpr uint64_t kRuntimeHead = 2 << 10;
  constexpr uint64_t kInterpreterHead = 18 << 10;
  constexpr uint64_t kThreadSize = 1 << 10;
  targets::frames::RealMemory real = {runtime_};
  Keep(runtime_.address, kRuntimeHead);
  for (const auto& [interpreter, threads] : Threads()) {
    Keep(interpreter, kInterpreterHead);
    Keep(Word(interpreter, layout_.gil.in_interpreter), 256);
    real.subinterpreters |= Word(interpreter, layout_.interpreter.id) != 0;
    for (const uint64_t thread : threads) {
      Keep(thread, kThreadSize);
      for (oracle::frames::Stacks& truth : truths) {
        for (oracle::frames::Stack& stack : truth.threads) {
          if (stack.thread_id == Word(thread, layout_.thread.id))
            stack.native_id = Word(thread, layout_.thread.native_id);
        }
      }
      std::set<uint64_t> seen = {0};
      for (uint64_t cframe = Word(thread, layout_.thread.cframe);
           seen.insert(cframe).second;
           cframe = Word(cframe, layout_.cframe.previous))
        Keep(cframe, 32);
      for (const RawFrame& frame : Chain(thread)) {
        KeepFrame(frame);
        if (frame.owner != 0 || HasStarted(frame)) continue;
        real.notes.push_back(
            Format("Thread {}: a frame of '{}' has not started",
                   Word(thread, layout_.thread.id),
                   Text(Word(frame.code, layout_.code.name))));
      }
    }
  }
  for (const uint64_t address : std::exchange(kept_, {})) {
    Bytes page(kPage);
    if (process_.Read(address, page))
      real.pages[address] = std::make_shared<const Bytes>(std::move(page));
  }
  real.truths = std::move(truths);
  return real;
}

}  // namespace plumbline::harness
