#include "harness/fuzz/require.h"
#include "harness/probe/dump/output.h"
#include "oracles/choices.h"

namespace plumbline::harness::dump {
namespace {

std::string Name(oracle::Choices& choices, std::string name,
                 std::initializer_list<const char*> pieces) {
  for (size_t n = choices.Below(4); n > 0; --n) name += choices.OneOf(pieces);
  return name;
}

void ReadsWhatWasWritten(oracle::Choices choices) {
  std::string text;
  std::vector<Frames> stacks;
  while (!choices.empty()) {
    text += choices.OneOf({"", "# f (a.py:1)\n", "P12;T0:13;", "thread (12);",
                           "Thread-1 (a:b);", "process 1:\"python a.py\";"});
    if (choices.Below(2) == 1) {
      text +=
          Name(choices, "thread (0x7F): ", {"a", " (b)", " (c:1)", ":2"}) + ";";
    }
    const bool colons = choices.Below(2) == 1;
    Frames& stack = stacks.emplace_back();
    for (size_t n = 1 + choices.Below(4); n > 0; --n) {
      if (choices.Below(4) == 1) {
        const std::string helper = choices.OneOf({"bsearch", "lfind"});
        text += choices.OneOf({"", "__GI_"}) + helper +
                choices.OneOf({";", " (libc.so.6);", " (search.c:33);"});
        stack.insert(stack.begin(), {helper, kNativeFile});
      }
      // The number keeps the stacks distinct.
      const Place place = {
          Name(choices, Format("f{}", stacks.size()),
               {".<locals>", "\u00e9", " 1"}),
          Name(choices, "a", {"/", " (x86)", ":", " 2", ".py"}),
          choices.Byte() - 2};
      text +=
          colons
              ? Format("{}:{}:{}", place.file, place.function, *place.line)
              : Format("{} ({}:{})", place.function, place.file, *place.line);
      text += n > 1 ? ";" : choices.OneOf({"\n", " 7\n", " 0.5\r\n\r\n"});
      stack.insert(stack.begin(), place);
    }
  }
  Require(ReadCollapsed(text) == stacks, "stacks read back", text);
}

void InventsNothing(std::string_view text) {
  for (const Frames& stack : ReadCollapsed(text)) {
    Require(!stack.empty() &&
                (stack.back().line || stack.back().file == kNativeFile),
            "a stack has a root", text);
    for (const Place& place : stack) {
      Require((place.file == kNativeFile && Contains(text, place.function)) ||
                  Contains(text, place.function + " (" + place.file + ":") ||
                  Contains(text, place.file + ":" + place.function + ":"),
              "each frame is in the text", text);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ReadsWhatWasWritten(oracle::Choices({data, size}));
  InventsNothing(AsText({data, size}));
  return 0;
}

}  // namespace plumbline::harness::dump
