#include "harness/formats/formats.h"

#include "harness/fuzz/require.h"
#include "oracles/choices.h"
#include "oracles/pprof/model.h"
#include "support/error.h"

namespace plumbline::harness {
namespace {

using namespace std::string_literals;

// Each frame's function and line, root first.
using Calls = std::vector<std::pair<int, int>>;

std::string Each(const Calls& stack, const char* separator, auto text) {
  std::vector<std::string> parts;
  for (const auto& [function, line] : stack)
    parts.push_back(text(function, line, parts.size()));
  return Join(parts, separator);
}

// Of protobuf, with under 128 bytes.
std::string Field(int number, const std::string& bytes) {
  return Format("{:c}{:c}{}", 8 * number + 2, bytes.size(), bytes);
}

// One sample of `stack`, in a format. It takes away the lines that this lacks.
std::string Written(Calls& stack, oracle::Choices& choices) {
  const Calls leaf_first(stack.rbegin(), stack.rend());
  const std::string frames = Each(stack, ",", [](int f, int line, size_t) {
    return Format(R"({{"name":"fn_{}","line":{}}})", f, line);
  });
  const std::string places =
      Each(stack, ",", [](int, int, size_t i) { return std::to_string(i); });
  const std::string lines = Each(
      stack, ",", [](int, int line, size_t) { return std::to_string(line); });
  switch (choices.Below(10)) {
    case 0:
      return Each(stack, ";",
                  [&](int f, int line, size_t) {
                    return Format(
                        fmt::runtime(choices.OneOf(
                            {"fn_{} (a b.py:{})", "A#fn_{} - /06:05 a/a.rb:{}",
                             "a.py:fn_{}:{}", "a::fn_{}:{}_[j]"})),
                        f, line);
                  }) +
             choices.OneOf({" 1", "; 1\r\n", " 0.5\n\n"});
    case 1:
      return "program 12\n" + Each(leaf_first, "", [](int f, int line, size_t) {
               return Format("\t  11ab fn_{}+0x9\n  a.c:{} (inlined)\n", f,
                             line);
             });
    case 2:
      return Format(
          R"({{"profiles":[{{"samples":[[{}]]}}],"shared":{{"frames":[{}]}}}})",
          places, frames);
    case 3:
      return Format(
          R"({{"shared":{{"frames":[{}]}},"profiles":[{{"events":[{},{{"type":"C","at":2}}]}}]}})",
          frames, Each(stack, ",", [](int, int, size_t i) {
            return Format(R"({{"type":"O","at":1,"frame":{}}})", i);
          }));
    case 4:
      return Format(
          R"({{"recording":{{"events":[{{"type":"jdk.ExecutionSample","values":{{"stackTrace":{{"frames":[{}]}}}}}}]}}}})",
          Each(leaf_first, ",", [](int f, int line, size_t) {
            return Format(R"({{"method":{{"name":"fn_{}"}},"lineNumber":{}}})",
                          f, line);
          }));
    case 5:
      return Format(
          R"({{"missed_samples":0,"frames":{{{}}},"raw":[{},{},1],"raw_lines":[0,{},1]}})",
          Each(stack, ",",
               [](int f, int, size_t i) {
                 return Format(R"("{}":{{"name":"fn_{}"}})", i, f);
               }),
          stack.size(), places, lines);
    case 6:
      return Format(
          R"({{"meta":{{"preprocessedProfileVersion":49}},"threads":[{{"stringArray":[{0}],"funcTable":{{"name":[{1}]}},"resourceTable":{{}},)"
          R"("frameTable":{{"func":[{1}],"line":[{2}]}},"stackTable":{{"frame":[{1}],"prefix":[null,{1}]}},"samples":{{"stack":[{3}]}}}}]}})",
          Each(stack, ",",
               [](int f, int, size_t) { return Format(R"("fn_{}")", f); }),
          places, lines, stack.size() - 1);
    case 7:
      return "MOJ\3\2\1\1t\0"s +
             Each(stack, "",
                  [](int f, int line, size_t) {
                    return Format("\13\2fn_{}{:c}\3\1\1\2{:c}\1\1\1\5\1", f, 0,
                                  line);
                  }) +
             choices.OneOf({"\11\1"s, "\2\1\1u\0\2\1\1t\0\15\11\1"s});
    case 8:
      return Field(1, Field(2, Field(2, Field(2, "\40\1")))) +
             Field(2,
                   Field(5, "") +
                       Each(leaf_first, "",
                            [](int f, int line, size_t i) {
                              return Field(5, Format("fn_{}", f)) +
                                     Field(3, Format("\10{:c}", i + 1)) +
                                     Field(2, Field(3, Format("\10{:c}\20{:c}",
                                                              i, line)));
                            }) +
                       Field(7, Field(1, "\0\1\2"s.substr(0, stack.size()))));
    default:
      for (size_t i = 0; i + 1 < stack.size(); ++i) stack[i].second = 0;
      return Format(
          R"({{"samples":[{}],"nodes":[{}]}})", stack.size() - 1,
          Each(stack, ",", [](int f, int line, size_t i) {
            return Format(
                R"({{"id":{},"callFrame":{{"functionName":"fn_{}"}},{}}})", i,
                f,
                line == 0
                    ? Format(R"("children":[{}])", i + 1)
                    : Format(R"("positionTicks":[{{"line":{},"ticks":1}}])",
                             line));
          }));
  }
}

void IsReadOrRefused(const std::string& text) {
  try {
    ReadSamples(text, "file", [&](const PrintedSample& sample) {
      Require(sample.weight > 0 && sample.frames.size() <= kDeepestSample,
              "a sample is in bounds", text);
    });
  } catch (const InputError& error) {
    Require(std::string_view(error.what()).starts_with("file"),
            "an error names its file", text);
  }
}

void ReadsWhatWasWritten(oracle::Choices choices) {
  Calls stack(1 + choices.Below(3));
  for (auto& frame : stack) frame = {choices.Below(10), 1 + choices.Below(63)};
  std::string text = Written(stack, choices);
  std::vector<Calls> read;
  ReadSamples(text, "file", [&](const PrintedSample& sample) {
    Calls each;
    for (const PrintedFrame& at : sample.frames)
      each.emplace_back(at.name.at(at.name.find("fn_") + 3) - '0', at.line);
    read.push_back(each);
  });
  Require(read == std::vector<Calls>(1, stack), "a sample reads back", text);
  for (size_t n = 1 + choices.Below(3); n > 0; --n)
    text.replace(choices.Number(2) % (text.size() + 1), choices.Below(3),
                 choices.OneOf({"", "0", "1", "-1", "1e99", "null", "[]", "\"",
                                ",", ":", "\n", ";"}));
  IsReadOrRefused(text);
}

void GperftoolsBecomesValidPprof(std::string_view rest) {
  // The header, and by turns a first stack and the end of the stacks.
  std::string file = "\0\0\0\0\3\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0"s;
  if (rest.size() % 2 == 1)
    file += "\1\0\0\0\1\0\0\0\2\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0001-3"s;
  file += rest;
  if (ConvertGperftools(file)) return;
  Require(oracle::pprof::Decode(file, file.size()).faults.empty(),
          "a converted profile is valid", rest);
  IsReadOrRefused(file);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ReadsWhatWasWritten(oracle::Choices({data, size}));
  IsReadOrRefused(std::string(AsText({data, size})));
  GperftoolsBecomesValidPprof(AsText({data, size}));
  return 0;
}

}  // namespace plumbline::harness
