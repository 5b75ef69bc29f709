// `perf script`: for each sample a heading, and then its frames, leaf first.
#include "harness/formats/formats.h"

namespace plumbline::harness {

bool IsPerfFrame(std::string_view line) {
  if (!line.starts_with('\t') && !line.starts_with(' ')) return false;
  const bool has_address =
      ParseNumber<uint64_t>(TakeWord(line, " \t"), 16).has_value();
  const std::string_view symbol = TakeWord(line, " \t");
  return has_address && !symbol.empty() && !ParseCount(symbol);
}

void ReadPerfScript(std::string_view text, StackBuilder& stack) {
  // An unwinder that runs out of copied stack ends in this address.
  const auto emit = [&] {
    stack.EmitLeafFirst(
        1, !stack.frames.empty() &&
               stack.frames.back().text.starts_with("ffffffffffffffff "));
  };
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    if (IsPerfFrame(line)) {
      stack.Push({Trim(line)});
    } else if (Trim(line).empty() || Trim(line).data() == line.data()) {
      emit();
    } else if (!stack.frames.empty()) {
      stack.frames.back().line = LineIn(line);
    }
  }
  emit();
}

}  // namespace plumbline::harness
