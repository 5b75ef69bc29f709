#include "harness/subjects/linetable/pasted_table.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/format.h"
#include "support/read_text.h"

namespace plumbline::harness {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kSeparators = " \t\r\n,;";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

bool Has(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != kNowhere;
}

bool HasHexPrefix(std::string_view word) {
  return word.starts_with("0x") || word.starts_with("0X");
}

// Such as "co.co_linetable ", "var table :" or "[]byte", but no byte's digits.
bool IsName(std::string_view text) {
  for (const std::string_view word : Split(text, " \t:.[]")) {
    const bool plain = std::all_of(
        word.begin(), word.end(),
        [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    if (!plain || std::isdigit(word[0]) != 0 || FromHex(word)) return false;
  }
  return true;
}

// What chat programs, editors and web pages put in place of plain characters.
std::string Plain(std::string_view text) {
  constexpr std::pair<std::u32string_view, std::string_view> kChanges[] = {
      {U"\u00a0\u2009\u202f", " "},
      {U"\u2018\u2019", "'"},
      {U"\u201c\u201d", "\""},
      {U"\u200b\ufeff", ""}};
  std::string plain;
  while (!text.empty()) {
    const CodePoint point = FirstCodePoint(text).value_or(CodePoint{0, 1});
    std::string_view piece = text.substr(0, point.size);
    for (const auto& [from, to] : kChanges) {
      if (from.find(point.value) != kNowhere) piece = to;
    }
    plain += piece;
    text.remove_prefix(point.size);
  }
  return plain;
}

class Reader {
 public:
  Reader(std::string_view text, Reading reading)
      : all_(text), reading_(reading) {}

  PastedTable Read() {
    const std::string_view text = Unwrap(all_);
    const size_t quote = text.find_first_of("'\"");
    if (quote != kNowhere && quote <= text.find('\\'))
      return ReadQuoted(text, quote);
    return Has(text, "\\") ? ReadBareEscapes(text) : ReadNumbers(text);
  }

 private:
  // `at` is a piece of the text.
  [[noreturn]] void Fail(std::string_view at, std::string_view problem) const {
    const std::string_view before = all_.substr(0, at.data() - all_.data());
    throw InputError(Format("cannot read the table at line {}, column {}: {}",
                            1 + std::count(before.begin(), before.end(), '\n'),
                            before.size() - before.rfind('\n'), problem));
  }

  // Takes off Markdown's backticks, `name =`, and calls such as bytes(...).
  static std::string_view Unwrap(std::string_view text) {
    bool assigned = false;
    for (size_t before = 0; before != text.size();) {
      before = text.size();
      text = Trim(text);
      const size_t mark = text.find_first_of("=(");
      const bool after_name = mark != kNowhere && IsName(text.substr(0, mark));
      if (text.size() > 1 && text.front() == '`' && text.back() == '`') {
        text = text.substr(1, text.size() - 2);
      } else if (text.ends_with(';') ||
                 (text.ends_with(',') && !Has(text, "\\"))) {
        text.remove_suffix(1);
      } else if (after_name && !assigned && text[mark] == '=' &&
                 text.back() != '=') {
        assigned = true;
        text.remove_prefix(mark + 1);
      } else if (after_name && text[mark] == '(' && text.ends_with(')')) {
        text = text.substr(mark + 1, text.size() - mark - 2);
      }
    }
    return text;
  }

  // Reads the escape that starts `text`, and moves past it.
  void ReadEscape(std::string_view& text, Bytes& bytes) const {
    constexpr std::string_view kLetters = "abfnrtv\\'\"";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"";
    const char kind = text.size() > 1 ? text[1] : ' ';
    size_t size = 2;
    std::optional<uint8_t> byte;
    if (kind == 'x') {
      size = 4;
      if (text.size() >= size)
        byte = ParseNumber<uint8_t>(text.substr(2, 2), 16);
    } else if (kind >= '0' && kind <= '7') {
      size = std::min(text.substr(0, 4).find_first_not_of("01234567", 1),
                      text.substr(0, 4).size());
      byte = ParseNumber<uint8_t>(text.substr(1, size - 1), 8);
    } else if (kLetters.find(kind) != kNowhere) {
      byte = kMeanings[kLetters.find(kind)];
    }
    if (!byte && kind != '\n' && kind != '\r') {
      Fail(text, Format("'{}' is not a byte's escape",
                        Printable(text.substr(0, size))));
    }
    if (byte) bytes.push_back(*byte);
    text.remove_prefix(size);
  }

  // Reads up to a character of `ends`. A literal holds no line break, so any is
  // a terminal's wrapping.
  void ReadCharacters(std::string_view& text, std::string_view ends,
                      Bytes& bytes) const {
    while (!text.empty() && ends.find(text[0]) == kNowhere) {
      if (text[0] == '\\') {
        ReadEscape(text, bytes);
        continue;
      }
      if (AsBytes(text)[0] >= 0x80)
        Fail(text, "a bytes literal holds only ASCII");
      if (text[0] != '\n' && text[0] != '\r') bytes.push_back(text[0]);
      text.remove_prefix(1);
    }
  }

  // One literal, or several in a row as pprint writes them.
  PastedTable ReadQuoted(std::string_view text, size_t quote) {
    if (quote == 0 && !Has(text, "\\") && text.size() > 1 &&
        text.back() == text[0]) {
      const std::string_view inside = text.substr(1, text.size() - 2);
      if (!Has(inside, "'\"")) return ReadNumbers(inside);
    }
    PastedTable table;
    while (!(text = Trim(text)).empty()) {
      if (text[0] == 'b' || text[0] == 'B') text.remove_prefix(1);
      const std::string_view opening = text.substr(0, 1);
      if (!Has(opening, "'\"")) {
        Fail(text, Format("expected a literal such as b'\\xe7', found '{}'",
                          Excerpt(text, 20)));
      }
      text.remove_prefix(1);
      ReadCharacters(text, opening, table.bytes);
      if (text.empty())
        Fail(opening, "this quote is never closed; is the paste cut?");
      text.remove_prefix(1);
      if (Trim(text) == ",") break;
    }
    return table;
  }

  [[nodiscard]] PastedTable ReadBareEscapes(std::string_view text) const {
    PastedTable table;
    if (text.starts_with("b\\")) {
      text.remove_prefix(1);
      table.note =
          "took the first b for the prefix of a literal whose quotes the "
          "shell removed; write \\x62 if it is a byte";
    }
    const std::vector<std::string_view> words = Split(text, kSeparators);
    const bool one_a_word =
        std::all_of(words.begin(), words.end(), [](std::string_view word) {
          return word.size() == 4 && word.starts_with("\\x");
        });
    if (one_a_word && Has(text, " ,") && table.note.empty()) {
      table.note =
          "took spaces and commas for separators; in b'...' they are bytes";
    }
    for (std::string_view piece : one_a_word ? words : std::vector{text}) {
      ReadCharacters(piece, "", table.bytes);
    }
    return table;
  }

  // Takes off "[...]", "[]byte{...}", "vec![...]" and the like.
  [[nodiscard]] std::string_view InsideBrackets(std::string_view text) const {
    if (!Has(text, "[{")) return text;
    const size_t open = text.rfind(text.ends_with('}') ? '{' : '[');
    if (open == kNowhere || (!text.ends_with('}') && !text.ends_with(']'))) {
      Fail(text.substr(text.find_last_of("[{")),
           "this bracket is not closed at the end; paste the whole table, and "
           "only it");
    }
    const std::string_view type = Trim(text.substr(0, open));
    const bool is_type = type.empty() || type.ends_with("byte") ||
                         type.ends_with("uint8") || type == "vec!" ||
                         type == "&";
    if (!is_type)
      Fail(text, Format("'{}' comes before the list", Excerpt(type, 20)));
    return text.substr(open + 1, text.size() - open - 2);
  }

  // Returns the first word that it cannot read, if any.
  static std::optional<std::string_view> ReadWords(
      const std::vector<std::string_view>& words, int base, Bytes& bytes) {
    for (const std::string_view word : words) {
      std::string_view digits = word.substr(0, word.rfind("u8"));
      const bool hex = base == 16 || HasHexPrefix(digits);
      if (HasHexPrefix(digits)) digits.remove_prefix(2);
      if (hex && digits.size() > 2) {
        const std::optional<Bytes> run = FromHex(digits);
        if (!run) return word;
        bytes.insert(bytes.end(), run->begin(), run->end());
      } else if (const auto byte = ParseNumber<uint8_t>(digits, hex ? 16 : 10);
                 byte && digits.size() <= 3) {
        bytes.push_back(*byte);
      } else {
        return word;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] PastedTable ReadNumbers(std::string_view text) const {
    if (text == "-") return {};  // The adapter protocol's empty table.
    const bool listed = Has(text, "[{,");
    text = InsideBrackets(text);
    const std::vector<std::string_view> words =
        Split(text, Has(text, kSeparators) ? kSeparators : ":");
    if (reading_ != Reading::kDecimal && !listed) {
      if (std::optional<Bytes> bytes = WrappedHex(text))
        return {std::move(*bytes)};
    }
    Bytes decimal;
    Bytes hex;
    const auto bad_decimal = ReadWords(words, 10, decimal);
    auto bad_hex = ReadWords(words, 16, hex);
    for (const std::string_view word : words) {
      // In a list, 1000 is a number that is too large rather than two bytes.
      const bool long_number =
          word.size() > 2 && word.find_first_not_of("0123456789") == kNowhere;
      if (listed && long_number && !bad_hex) bad_hex = word;
    }
    const auto any = [&](auto test) {
      return std::any_of(words.begin(), words.end(), test);
    };
    const bool padded = any([](std::string_view w) {
      return w.size() > 1 && w[0] == '0' && !HasHexPrefix(w);
    });
    const bool lettered = any([](std::string_view w) {
      return Has(w, kHexDigits.substr(10)) && !HasHexPrefix(w);
    });
    const bool all_pairs =
        !any([](std::string_view w) { return w.size() % 2 != 0; });
    const bool looks_hex =
        lettered || padded || (all_pairs && !listed && !any(HasHexPrefix));
    const bool take_hex = reading_ == Reading::kGuess
                              ? looks_hex && (!bad_hex || bad_decimal)
                              : reading_ == Reading::kHex;
    if (const auto bad = take_hex ? bad_hex : bad_decimal) {
      Fail(*bad, Format("'{}' is not {}", Excerpt(*bad, 20),
                        take_hex ? "hex bytes of two digits each"
                                 : "a byte from 0 to 255"));
    }
    PastedTable table{take_hex ? hex : decimal};
    if (reading_ == Reading::kGuess && !bad_hex && !bad_decimal &&
        hex != decimal) {
      table.note = take_hex ? "read as hex; for decimal, add --as decimal"
                            : "read as decimal; for hex, add --as hex";
    }
    return table;
  }

  // One long run of hex, which a terminal may have wrapped in mid-byte.
  static std::optional<Bytes> WrappedHex(std::string_view text) {
    const std::vector<std::string_view> lines = Split(text, "\r\n");
    if (lines.size() < 2 || lines[0].size() < 8) return std::nullopt;
    std::string joined;
    for (const std::string_view line : lines) joined += Trim(line);
    return FromHex(joined);
  }

  std::string_view all_;
  Reading reading_;
};

}  // namespace

PastedTable ReadPastedText(std::string_view text, Reading reading) {
  if (reading == Reading::kRaw) return {Bytes(text.begin(), text.end())};
  std::string plain = Plain(text);
  // A JSON log doubles every backslash of the literal that it quotes.
  std::string halved;
  bool doubled = plain.find("\\\\x") != kNowhere;
  for (size_t i = 0; i < plain.size(); ++i) {
    halved += plain[i];
    if (plain[i] == '\\') doubled = plain[++i] == '\\' && doubled;
  }
  if (doubled) plain = halved;
  PastedTable table = Reader(plain, reading).Read();
  if (doubled)
    table.note =
        "took each pair of backslashes for one; write \\x5c for a backslash";
  return table;
}

PastedTable ReadPastedFile(const std::string& contents, Reading reading) {
  if (reading == Reading::kRaw) return ReadPastedText(contents, reading);
  if (contents.empty()) return {{}, "the input is empty"};
  const std::string text = Plain(DecodeText(contents));
  const bool is_text = std::all_of(text.begin(), text.end(), [](char c) {
    return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n';
  });
  // Bytes such as 0a 09 or ff fe are a table, not blank text.
  const bool blank =
      Trim(text).empty() && !contents.empty() && contents != "\n";
  if (reading == Reading::kGuess && (!is_text || blank)) {
    return {Bytes(contents.begin(), contents.end()),
            "read as raw bytes, as it is not text"};
  }
  try {
    return ReadPastedText(text, reading);
  } catch (const InputError& error) {
    throw InputError(
        Format("{} (for a binary file, add --as raw)", error.what()));
  }
}

}  // namespace plumbline::harness
