#include "support/text.h"

#include "support/error.h"
#include "support/format.h"

#ifdef __GLIBCXX__
template class std::basic_string<char>;
template class std::basic_string_view<char>;
template class std::vector<std::string>;
template class std::vector<std::string_view>;
template class std::vector<uint8_t>;
template class std::vector<int32_t>;
#endif

namespace plumbline {
namespace {

bool IsSurrogate(char32_t value) { return value >= 0xd800 && value <= 0xdfff; }

// C1 controls, marks that reorder a line, and what XML forbids.
bool IsUnsafeAboveAscii(char32_t value) {
  return value < 0xa0 || IsSurrogate(value) ||
         (value >= 0x202a && value <= 0x202e) ||
         (value >= 0x2066 && value <= 0x2069) || value == 0xfffe ||
         value == 0xffff;
}

std::string EscapeControls(std::string_view text, std::string_view kept) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  std::string out(text.begin(), std::ranges::find_if_not(text, is_plain));
  for (text.remove_prefix(out.size()); !text.empty();) {
    const std::optional<CodePoint> point = FirstCodePoint(text);
    const size_t size = point ? point->size : 1;
    const bool control = point && (point->value < 0x20 || point->value == 0x7f);
    if (!point || (control && kept.find(text[0]) == std::string_view::npos)) {
      out += Format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    } else if (point->value >= 0x80 && IsUnsafeAboveAscii(point->value)) {
      out += Format("\\u{:04x}", uint32_t{point->value});
    } else {
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return out;
}

// find_first_of would call memchr for each character.
std::string_view Before(std::string_view text, std::string_view any_of) {
  return {text.begin(), std::ranges::find_first_of(text, any_of)};
}

}  // namespace

ExactCopy::ExactCopy(ByteView bytes, bool nul_terminated) {
  const size_t size = bytes.size() + (nul_terminated ? 1 : 0);
  // ASan lets a program read one byte of an empty block, so point past one.
  storage_ = std::make_unique<uint8_t[]>(std::max<size_t>(size, 1));
  std::copy(bytes.begin(), bytes.end(), storage_.get());
  view_ = {storage_.get() + (size == 0 ? 1 : 0), bytes.size()};
}

std::string ToHex(ByteView bytes, std::string_view separator) {
  const size_t step = 2 + separator.size();
  std::string hex(bytes.size() * step, 0);
  char* out = hex.data();
  for (const uint8_t byte : bytes) {
    out[0] = "0123456789abcdef"[byte >> 4];
    out[1] = "0123456789abcdef"[byte & 15];
    if (step > 2) separator.copy(out + 2, step - 2);
    out += step;
  }
  return hex.erase(bytes.empty() ? 0 : hex.size() - separator.size());
}

std::optional<Bytes> FromHex(std::string_view hex) {
  if (hex.size() % 2 != 0) return std::nullopt;
  const auto digit = [](int c) {
    return c >= '0' && c <= '9'                 ? c - '0'
           : (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10
                                                : 256;
  };
  Bytes bytes(hex.size() / 2);
  const char* in = hex.data();
  for (uint8_t& byte : bytes) {
    const int value = digit(in[0]) << 4 | digit(in[1]);
    if (value > 255) return std::nullopt;
    byte = static_cast<uint8_t>(value);
    in += 2;
  }
  return bytes;
}

std::string_view Trim(std::string_view text) {
  const auto is_space = [](char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
  };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view TakeWord(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = Before(text, separators);
  text.remove_prefix(word.size());
  return word;
}

std::vector<std::string_view> Split(std::string_view text,
                                    std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::string_view piece; !(piece = TakeWord(text, separators)).empty();)
    pieces.push_back(piece);
  return pieces;
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = Before(text, "\r\n");
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::vector<std::string_view> SplitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(TakeLine(text));
  return lines;
}

std::string ReplaceAll(std::string_view text, std::string_view from,
                       std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string Indent(std::string_view text, std::string_view prefix) {
  std::string out;
  for (const std::string_view line : SplitLines(text)) {
    if (!line.empty()) out.append(prefix).append(line);
    out += '\n';
  }
  return out;
}

std::string WithCommas(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return digits;
}

std::string Counted(uint64_t number, std::string_view noun) {
  return Format("{} {}{}", WithCommas(number), noun, number == 1 ? "" : "s");
}

std::optional<CodePoint> FirstCodePoint(std::string_view text) {
  const ByteView bytes = AsBytes(text);
  if (bytes.empty()) return std::nullopt;
  if (bytes[0] < 0x80) return CodePoint{bytes[0], 1};
  const size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
  if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || bytes.size() < size) {
    return std::nullopt;
  }
  char32_t value = bytes[0] & (0x7f >> size);
  for (size_t i = 1; i < size; ++i) {
    if ((bytes[i] & 0xc0) != 0x80) return std::nullopt;
    value = value << 6 | (bytes[i] & 0x3f);
  }
  const char32_t least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  if (value < least || value > 0x10ffff) return std::nullopt;
  return CodePoint{value, size};
}

void AppendCodePoint(char32_t value, std::string& text) {
  if (value < 0x80) {
    text += static_cast<char>(value);
    return;
  }
  const int tail = value < 0x800 ? 1 : value < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80 >> tail | value >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) {
    text += static_cast<char>(0x80 | (value >> (6 * i) & 0x3f));
  }
}

std::string Printable(std::string_view text) {
  return EscapeControls(text, "");
}

std::string PrintableLines(std::string_view text) {
  return EscapeControls(text, "\n\t");
}

std::string Excerpt(std::string_view text, size_t limit) {
  return Printable(text.substr(0, limit)) + (text.size() > limit ? "..." : "");
}

std::string ShellQuote(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) {
    return std::string(text);
  }
  return "'" + ReplaceAll(text, "'", "'\\''") + "'";
}

std::string ShellCommand(std::vector<std::string> words) {
  for (std::string& word : words) word = ShellQuote(word);
  return Join(words, " ");
}

std::string EscapeMarkup(std::string_view text) {
  std::string out;
  for (const char c : PrintableLines(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      out += c;
    } else {
      out += Format("&#{};", int{c});
    }
  }
  return out;
}

void FailUnknown(std::string_view what, std::string_view name,
                 const std::vector<std::string>& known) {
  throw InputError(Format("there is no {} '{}'; choose from: {}", what,
                          Excerpt(name), Join(known, ", ")));
}

std::string Fingerprint(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const uint8_t byte : AsBytes(bytes))
    hash = (hash ^ byte) * 0x100000001b3;
  return Format("{:016x}", hash);
}

}  // namespace plumbline
