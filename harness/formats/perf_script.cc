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

bool IsPerfSample(std::string_view line) {
  const std::vector<std::string_view> words = Split(line, " \t");
  return line.starts_with(' ') && words.size() > 3 &&
         !ParseCount(words.back()) &&
         std::any_of(
             words.begin() + 2, words.end() - 1, [](std::string_view word) {
               return word.size() > 3 && ParseNumber<uint64_t>(word, 16);
             });
}

void ReadPerfScript(std::string_view text, StackBuilder& stack) {
  PrintedSample sample;
  const auto emit = [&] {
    if (sample.time || !stack.frames.empty()) stack.EmitLeafFirst(sample);
    sample = {};
  };
  while (!text.empty()) {
    std::string_view line = TakeLine(text);
    const bool inlined = line.ends_with("(inlined)");
    if (IsPerfFrame(line)) {
      // An unwinder that runs out of copied stack ends in this address.
      const uint64_t address = ParseHex(TakeWord(line, " \t")).value();
      sample.truncated = address == UINT64_MAX;
      const size_t path = line.find(" (/");
      PrintedFrame frame = ParseFrame(Trim(line.substr(0, path)));
      frame.inlined = inlined;
      frame.address = address;
      if (path != std::string_view::npos)
        frame.binary = line.substr(path + 2, line.size() - path - 3);
      stack.Push(frame);
    } else if (Trim(line).empty() || Trim(line).data() == line.data()) {
      emit();
      // A heading has the command, and then the thread's id.
      for (std::string_view rest = line;
           !line.starts_with('#') && !sample.time && !rest.empty();) {
        const std::string_view word = TakeWord(rest, " ");
        if (word.data() == line.data() ||
            !ParseNumber<int64_t>(word.substr(word.find('/') + 1)))
          continue;
        sample = {
            .thread = line.substr(0, word.data() + word.size() - line.data()),
            .time = stack.clock};
      }
    } else if (const size_t colon = line.rfind(':');
               !stack.frames.empty() && colon != std::string_view::npos) {
      PrintedFrame& frame = stack.frames.back();
      frame.inlined |= inlined;
      std::string_view rest = line.substr(colon + 1);
      const int64_t number =
          ParseNumber<int64_t>(TakeWord(rest, " ")).value_or(0);
      // With no line, addr2line guesses a file from the symbol table.
      if (number > 0)
        frame = {frame.name, number, Trim(line.substr(0, colon)),
                 frame.inlined};
    }
  }
  emit();
}

}  // namespace plumbline::harness
