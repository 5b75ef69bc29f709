// Small conversions between text, bytes and numbers.
#ifndef SUPPORT_TEXT_H_
#define SUPPORT_TEXT_H_

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Unoptimised code would compile these again in every file, and then spend much
// of its time in them. It shares the optimised copies of text.cc instead.
#if defined(__GLIBCXX__) && !defined(__OPTIMIZE__)
extern template class std::basic_string<char>;
extern template class std::basic_string_view<char>;
extern template class std::vector<std::string>;
extern template class std::vector<std::string_view>;
extern template class std::vector<uint8_t>;
extern template class std::vector<int32_t>;
#endif

namespace plumbline {

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

inline ByteView AsBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}
inline std::string_view AsText(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A heap copy with no slack, so that a sanitizer sees any read past its end.
class ExactCopy {
 public:
  explicit ExactCopy(ByteView bytes, bool nul_terminated = false);
  [[nodiscard]] ByteView view() const { return view_; }

 private:
  std::unique_ptr<uint8_t[]> storage_;
  ByteView view_;
};

std::string ToHex(ByteView bytes, std::string_view separator = "");
std::optional<Bytes> FromHex(std::string_view hex);

/// The whole of `text` as a number that fits T.
template <typename T>
std::optional<T> ParseNumber(std::string_view text, int base = 10) {
  T value{};
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value, base);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

/// With or without 0x.
inline std::optional<uint64_t> ParseHex(std::string_view text) {
  const bool prefixed = text.starts_with("0x") || text.starts_with("0X");
  return ParseNumber<uint64_t>(text.substr(prefixed ? 2 : 0), 16);
}

std::string_view Trim(std::string_view text);

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool IsAmong(const auto& item, const auto& items) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

void Append(auto& items, const auto& more) {
  items.insert(items.end(), more.begin(), more.end());
}

/// A vector of what a function, or a pointer to a member, gives for each item.
auto Map(const auto& items, auto of) {
  std::vector<std::decay_t<decltype(std::invoke(of, *items.begin()))>> all;
  all.reserve(items.size());
  for (const auto& item : items) all.push_back(std::invoke(of, item));
  return all;
}

/// An environment variable, or `otherwise` if it is empty or not set.
inline std::string Inherited(const char* name,
                             std::string_view otherwise = "") {
  const char* value = std::getenv(name);
  return std::string(value != nullptr && *value != '\0' ? value : otherwise);
}

/// Moves `text` past its next piece between `separators`. Empty at the end.
std::string_view TakeWord(std::string_view& text, std::string_view separators);
/// The non-empty pieces between any of `separators`.
std::vector<std::string_view> Split(std::string_view text,
                                    std::string_view separators);
/// Moves `text` past its next line, which ends in LF, CRLF or CR.
std::string_view TakeLine(std::string_view& text);
/// Keeps empty lines.
std::vector<std::string_view> SplitLines(std::string_view text);
template <typename Parts = std::vector<std::string>>
std::string Join(const Parts& parts, std::string_view separator) {
  std::string text;
  for (bool first = true; const auto& part : parts)
    text.append(std::exchange(first, false) ? "" : separator).append(part);
  return text;
}
std::string ReplaceAll(std::string_view text, std::string_view from,
                       std::string_view to);
/// Puts `prefix` before every line, and ends the last with a newline.
std::string Indent(std::string_view text, std::string_view prefix);

/// "1,234".
std::string WithCommas(uint64_t number);
/// "1 table", "1,234 tables".
std::string Counted(uint64_t number, std::string_view noun);

/// One character of UTF-8. Lone surrogates count, as Python's names hold them.
struct CodePoint {
  char32_t value;
  size_t size;
};
std::optional<CodePoint> FirstCodePoint(std::string_view text);
void AppendCodePoint(char32_t value, std::string& text);

/// Makes untrusted text safe for a terminal: control characters, surrogates and
/// bytes that are not UTF-8 become escapes.
std::string Printable(std::string_view text);
/// The same, but newlines and tabs stay.
std::string PrintableLines(std::string_view text);
/// Printable, and cut to about `limit` bytes.
std::string Excerpt(std::string_view text, size_t limit = 60);

/// Makes `text` one word for a POSIX shell.
std::string ShellQuote(std::string_view text);
std::string ShellCommand(std::vector<std::string> words);
/// Makes `text` inert in XML and HTML, attributes included.
std::string EscapeMarkup(std::string_view text);

/// 16 hex digits that name `bytes`. Not for use against an adversary.
std::string Fingerprint(std::string_view bytes);

}  // namespace plumbline

#endif  // SUPPORT_TEXT_H_
