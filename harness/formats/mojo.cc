// MOJO, the binary output of Austin: events, each a byte and then its fields.
#include <map>
#include <utility>

#include "harness/formats/formats.h"
#include "support/format.h"

namespace plumbline::harness {

void ReadMojo(std::string_view bytes, StackBuilder& stack) {
  enum : uint8_t { kMetadata = 1, kStack, kFrame, kInvalid, kFrameKey };
  enum : uint8_t { kKernel = 6, kGc, kIdle, kTime, kMemory, kString };
  constexpr uint8_t kRepeat = 13;  // Of the thread's last full stack.
  size_t at = 3;
  const auto byte = [&]() -> uint8_t {
    if (at == bytes.size()) stack.Fail("it is MOJO, and ends inside an event");
    return bytes[at++];
  };
  // The first byte has a sign and 6 bits, and each later one has 7.
  const auto number = [&] {
    uint8_t digit = byte();
    const bool negative = (digit & 64) != 0;
    uint64_t value = digit & 63;
    for (size_t shift = 6; digit >= 128; shift += 7)
      value |= uint64_t{(digit = byte()) & 127U} << (shift % 64);
    return static_cast<int64_t>(negative ? -value : value);
  };
  const auto text = [&] {
    const size_t start = at;
    while (byte() != 0) {
    }
    return bytes.substr(start, at - 1 - start);
  };
  const int64_t version = number();
  int64_t process = 0;
  std::map<std::pair<int64_t, int64_t>, std::string_view> strings;
  std::map<std::pair<int64_t, int64_t>, PrintedFrame> table;
  std::map<std::pair<int64_t, std::string_view>, std::vector<PrintedFrame>>
      last;
  std::string_view thread;
  bool repeats = false;
  bool of_memory = false;
  while (at < bytes.size()) {
    const uint8_t event = byte();
    if (event == kMetadata) {
      const bool is_mode = text() == "mode";
      of_memory |= text() == "memory" && is_mode;
    } else if (event == kStack) {
      if (!std::exchange(repeats, false))
        last[{process, thread}] = stack.frames;
      stack.frames.clear();
      process = number();
      if (version >= 3) number();  // The interpreter.
      thread = text();
    } else if (event == kFrame) {
      PrintedFrame& frame = table[{process, number()}];
      frame.file = strings[{process, number()}];
      frame.name = strings[{process, number()}];
      frame.line = number();
      for (int i = 0; i < 3 && version >= 2; ++i) number();  // Its extent.
    } else if (event == kFrameKey) {
      stack.Push(table[{process, number()}]);
    } else if (event == kRepeat && !std::exchange(repeats, true)) {
      stack.frames = last[{process, thread}];
      stack.RequireAtMost(stack.emitted += stack.frames.size());
    } else if (event == kKernel) {
      stack.Push({text()});
    } else if (event == kTime || event == kMemory) {
      const auto value = static_cast<double>(number());
      if (of_memory == (event == kMemory))
        stack.Emit({.weight = value,
                    .count = 1,
                    .of_allocations = of_memory,
                    .thread = thread,
                    .time = stack.clock});
    } else if (event == kString) {
      std::string_view& entry = strings[{process, number()}];
      entry = text();
    } else if (event != kInvalid && event != kGc && event != kIdle) {
      stack.Fail(
          Format("it is MOJO {}, and byte {} starts an event that is not "
                 "known; give the output of mojo2austin",
                 version, at - 1));
    }
  }
}

}  // namespace plumbline::harness
