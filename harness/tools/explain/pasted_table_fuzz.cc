#include "harness/tools/explain/pasted_table.h"

#include "harness/fuzz/require.h"
#include "oracles/choices.h"
#include "support/error.h"

namespace plumbline::harness {
namespace {

std::optional<Bytes> Read(const std::string& file, Reading reading) {
  try {
    return ReadPastedFile(file, reading).bytes;
  } catch (const InputError& error) {
    Require(Contains(error.what(), "column"), "a refusal has a place", file);
    return std::nullopt;
  }
}

struct Style {
  const char* open;
  const char* byte;  // Null for Python's repr.
  const char* separator;
  const char* close;
  Reading reading = Reading::kGuess;
  bool may_refuse = false;
};

constexpr Style kStyles[] = {
    {"[", "{}", ", ", "]"},
    {"[", "\x1b[33m{}\x1b[39m", ",\r\n  ", "]"},
    {"[]byte{", "{:#x}", ",\u00a0", "}"},
    {"vec![", "{}u8", ",", "]"},
    {"", "{}", " ", "", Reading::kDecimal},
    {"", "{:02X}", ":", "", Reading::kHex},
    {"\"", "{:02x}", "", "\"", Reading::kHex},
    {"", "\\x{:02x}", "", ""},
    {"b\"", "\\{:o}", "", "\""},
    {"b'", nullptr, "", "'"},
    {"0000000 ", "{:02x}", " ", "\n0000020", Reading::kHex, true}};

std::string Repr(uint8_t byte) {
  if (byte < ' ' || byte > '~') return Format("\\x{:02x}", byte);
  return Format("{}{:c}", byte == '\\' || byte == '\'' ? "\\" : "", byte);
}

void ReadsWhatWasWritten(oracle::Choices choices) {
  const Style& style = kStyles[choices.Below(std::size(kStyles))];
  const char* wrapper =
      choices.OneOf({"{}", "{}\n", "`{}`", "t = {}", "bytes({})"});
  const bool as_json = choices.Below(2) == 1 && style.byte == nullptr;
  Bytes table = {0x80};  // As a function's starts, from Python 3.11.
  while (!choices.empty()) table.push_back(choices.Byte());
  std::vector<std::string> words;
  for (const uint8_t byte : table) {
    words.push_back(style.byte == nullptr
                        ? Repr(byte)
                        : Format(fmt::runtime(style.byte), byte));
  }
  std::string text = style.open + Join(words, style.separator) + style.close;
  if (as_json) {
    text = '"' + ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "\"", "\\\"") + '"';
  }
  text = ReplaceAll(wrapper, "{}", text);
  const std::optional<Bytes> read = Read(text, style.reading);
  const bool may_refuse = style.may_refuse || Contains(text, "...") ||
                          Contains(text, " chars]") ||
                          Contains(text, "<repeats");
  Require(read ? read == table : may_refuse, "it reads back", text);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ReadsWhatWasWritten(oracle::Choices({data, size}));
  const std::string file(AsText({data, size}));
  for (const Reading reading : {Reading::kGuess, Reading::kHex})
    Read(file, reading);
  return 0;
}

}  // namespace plumbline::harness
