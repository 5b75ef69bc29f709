// paste   = `paste` | "paste" | NAME = paste | NAME(paste) | paste; | table
// table   = b'literal'... | a literal with no quotes | [numbers] | numbers
// numbers = bytes in decimal or hex, or runs of hex
//
// Text that fits this but may well mean other bytes, as dumps do, is refused.
#include "harness/tools/explain/pasted_table.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/format.h"
#include "support/read_text.h"

namespace plumbline::harness {
namespace {

using Text = std::string_view;

constexpr Text kSeparators = " \t\r\n,;";
constexpr Text kDigits = "0123456789";
constexpr int kMostWrappers = 16;

bool Has(Text text, Text set) { return text.find_first_of(set) != Text::npos; }
bool Starts(Text text, Text set) { return Has(text.substr(0, 1), set); }
Text Span(Text t, Text set) { return t.substr(0, t.find_first_not_of(set)); }
bool Only(Text text, Text set) { return Span(text, set) == text; }
bool Is0x(Text t) { return t.starts_with("0x") || t.starts_with("0X"); }
bool IsBare(Text text) { return text.find('\\') < text.find_first_of("'\""); }
bool IsQuoted(Text text) {
  return text.size() > 1 && Starts(text, "'\"`") && text.back() == text[0];
}

// UTF-8 with some ASCII. Bytes such as 0a 09 or c3 a9 are a table.
bool IsText(Text text) {
  bool visible = false;
  while (const auto point = FirstCodePoint(text)) {
    const bool blank = Starts(text, "\t\r\n") || text.starts_with("\x1b[");
    if ((point->value < ' ' && !blank) || point->value == 0x7f) break;
    visible |= point->value > ' ' && point->value <= '~';
    text.remove_prefix(point->size);
  }
  return visible && text.empty();
}

// Such as "co.co_linetable ", "var table :" or "[]byte", but no byte's digits.
bool IsName(Text text) {
  const auto plain = [](uint8_t c) { return std::isalnum(c) != 0 || c == '_'; };
  for (Text word; !(word = TakeWord(text, " \t:.[]")).empty();) {
    if (!std::ranges::all_of(word, plain)) return false;
    if (Starts(word, kDigits) || FromHex(word)) return false;
  }
  return true;
}

// Undoes what terminals, chat programs and editors do to text.
std::string Plain(Text text) {
  constexpr std::pair<Text, Text> kChanges[] = {
      {"\u00a0", " "}, {"\u2009", " "},  {"\u202f", " "},  {"\u2018", "'"},
      {"\u2019", "'"}, {"\u201c", "\""}, {"\u201d", "\""}, {"\u200b", ""},
      {"\ufeff", ""},  {"\u2026", "..."}};
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    const Text after = text.starts_with("\x1b[") ? text.substr(2) : "";
    const size_t codes = Span(after, "0123456789;").size();
    if (Starts(after.substr(codes), "mK")) {
      text.remove_prefix(2 + codes);
    } else {
      plain += text[0];
    }
  }
  for (const auto& [from, to] : kChanges) plain = ReplaceAll(plain, from, to);
  return plain;
}

Text Unwrap(Text text) {
  bool assigned = false;
  for (int i = 0; !(text = Trim(text)).empty() && i < kMostWrappers; ++i) {
    const size_t mark = text.find_first_of("=(");
    const bool named = mark != Text::npos && IsName(text.substr(0, mark));
    const Text inside = IsQuoted(text) ? text.substr(1, text.size() - 2) : "\\";
    if (!Has(inside, "\\'\"") || IsQuoted(inside.substr(Starts(inside, "b"))) ||
        (IsQuoted(text) && text[0] == '`')) {
      text = inside;
    } else if ((text.ends_with(';') || text.ends_with(',')) && !IsBare(text)) {
      text.remove_suffix(1);
    } else if (named && !assigned && text[mark] == '=' && text.back() != '=') {
      assigned = true;
      text.remove_prefix(mark + 1);
    } else if (named && text[mark] == '(' && text.ends_with(')')) {
      text = text.substr(mark + 1, text.size() - mark - 2);
    } else {
      break;
    }
  }
  return text;
}

// A dump's offsets would pass for hex.
bool HasOffsets(const Text all) {
  Text rest = all;
  const Text first = TakeWord(rest, " \t\r\n");
  if (!Only(first, "0123456789abcdefABCDEFx:")) return false;
  const bool beside = Starts(rest, " \t") && first.size() >= 4;
  const Text next = TakeWord(rest, " \t\r\n");
  const bool offset = first.ends_with(':') || next.ends_with(':') ||
                      (first.size() > 4 && first.starts_with("0000")) ||
                      (next.size() < first.size() && !Is0x(first) &&
                       (first[0] == '0' || Has(Trim(all), "\n")));
  return beside && !next.empty() && offset;
}

// The width of the words, if all have one and hold only `digits`; or else 0.
size_t WordWidth(Text text, Text digits) {
  size_t width = 0;
  for (Text word; !(word = TakeWord(text, " \t\r\n*")).empty();
       width = word.size()) {
    if (!Only(word, digits) || (width != 0 && word.size() != width)) return 0;
  }
  return width;
}

// The reason to refuse `text` as a dump, or null. `od -An` leaves out the
// offsets: its octal would pass for decimal, and its swapped words for hex.
const char* DumpProblem(Text text, Reading reading) {
  const size_t width = WordWidth(text, "0123456789abcdefABCDEF");
  const bool wide = width >= 4 && width <= 16 && width % 2 == 0;
  const bool octal = WordWidth(text, "01234567") == 3;
  const bool several = Has(Trim(text), " \t\r\n");
  // od starts a line with one space, though a paste may lose it.
  const bool indented = Span(text, " ") == " ";
  if (HasOffsets(text) || (indented && wide && several) ||
      (indented && octal && Contains(text, " 0")))
    return "this is a dump; give the file itself, or use `xxd -p`";
  if (reading != Reading::kGuess) return nullptr;
  if (octal && (several || indented))
    return "this may be an octal dump; for decimal, add --as decimal";
  if (wide && (several || indented))
    return "this may be a dump of swapped words; if not, add --as hex";
  return nullptr;
}

bool ReadWord(Text word, bool hex, Bytes& bytes) {
  if (word.ends_with("u8")) word.remove_suffix(2);
  hex |= Is0x(word);
  if (Is0x(word)) word.remove_prefix(2);
  const size_t step = hex && word.size() != 1 ? 2 : word.size();
  if (word.empty() || step > 3 || word.size() % step != 0) return false;
  for (; !word.empty(); word.remove_prefix(step)) {
    const auto b = ParseNumber<uint8_t>(word.substr(0, step), hex ? 16 : 10);
    if (!b) return false;
    bytes.push_back(*b);
  }
  return true;
}

struct Reader {
  std::string all;
  PastedTable table;

  void Read(Reading reading) {
    for (const Text text : {Text(all), Unwrap(all)}) {
      if (const char* problem = DumpProblem(text, reading))
        Fail(Trim(all), problem);
    }
    UndoJsonEscapes();
    const Text text = Unwrap(all);
    Refuse(text, "\x1b", "is a terminal's escape, and not a colour");
    for (const Text mark : {"...", " chars]", "<repeats"})
      Refuse(text, mark, "marks a shortened paste; if it is bytes, use \\x");
    if (IsBare(text)) return ReadBareEscapes(text);
    if (Has(text, "'\"")) return ReadLiterals(text);
    if (text != "-") ReadNumbers(text, reading);  // An adapter's empty table.
  }

  // `at` is a piece of the text.
  [[noreturn]] void Fail(Text at, Text problem) const {
    const Text before(all.data(), at.data() - all.data());
    throw InputError(Format("cannot read the table at line {}, column {}: {}",
                            1 + std::count(before.begin(), before.end(), '\n'),
                            before.size() - before.rfind('\n'), problem));
  }
  void Reject(Text piece, Text problem) const {
    Fail(piece, Format("'{}' {}", Excerpt(piece, 20), problem));
  }
  void Refuse(Text text, Text mark, Text problem) const {
    const size_t at = text.find(mark);
    if (at != Text::npos) Reject(text.substr(at, mark.size()), problem);
  }

  // A JSON string doubles every backslash of the literal that it quotes.
  void UndoJsonEscapes() {
    if (!Contains(all, "\\\\x") && !Trim(all).starts_with("\"b")) return;
    std::string halved;
    for (size_t i = 0; i < all.size(); halved += all[i++]) {
      if (all[i] == '\\' && all[++i] != '\\' && all[i] != '"') return;
    }
    if (halved == all) return;
    all = std::move(halved);
    table.note = "took each pair of backslashes for one; write \\x5c for one";
  }

  // Reads up to a character of `ends`. A line break is a terminal's wrapping.
  void ReadCharacters(Text& text, Text ends) {
    constexpr Text kLetters = "abfnrtv\\'\"";
    constexpr Text kMeanings = "\a\b\f\n\r\t\v\\'\"";
    for (size_t size = 1; !text.empty() && !Starts(text, ends);
         text.remove_prefix(std::exchange(size, 1))) {
      const Text after = text.substr(1, 3);
      std::optional<uint8_t> byte = text[0];
      if (Starts(text, "\r\n")) continue;
      if (*byte >= 0x80) Fail(text, "a bytes literal holds only ASCII");
      if (*byte == '\\' && Starts(after, kLetters)) {
        byte = kMeanings[kLetters.find(after[0])];
        size = 2;
      } else if (*byte == '\\') {
        if (Starts(after, "\r\n") && Starts(Trim(after), "\\'")) continue;
        const bool hex = after.size() == 3 && after[0] == 'x';
        const Text digits = hex ? after.substr(1) : Span(after, "01234567");
        byte = ParseNumber<uint8_t>(digits, hex ? 16 : 8);
        size = 1 + hex + digits.size();
      }
      if (text.starts_with("\\u")) Fail(text, "a JSON character is not a byte");
      if (!byte) Reject(text.substr(0, 4), "is not a byte's escape");
      table.bytes.push_back(*byte);
    }
  }

  // One literal, or several in a row as pprint writes them.
  void ReadLiterals(const Text source) {
    for (Text text = source; !(text = Trim(text)).empty();) {
      text.remove_prefix(Starts(text, "bB"));
      if (!Starts(text, "'\""))
        Reject(text, "is outside the quotes; of JSON, paste just the value");
      const Text quote = text.substr(0, 1);
      text.remove_prefix(1);
      ReadCharacters(text, quote);
      if (text.empty()) Fail(quote, "this quote is never closed; is it cut?");
      text.remove_prefix(1);
    }
    const Text held = Trim(AsText(table.bytes));
    const bool numbers = Starts(source, "bB")
                             ? held.size() >= 8 && FromHex(held)
                             : table.bytes.size() > 2 && Has(held, kDigits);
    if (IsText(held) &&
        (Contains(source, "\\x") ? Contains(held, "\\x") : numbers)) {
      Fail(source, "these quotes hold text, like JSON's; paste just the text");
    }
  }

  void ReadBareEscapes(Text text) {
    const Text lead = text.substr(0, text.find('\\'));
    if ((lead.size() > 2 && Has(lead, " :")) ||
        (Has(text, " ") && !Contains(text, "\\x"))) {
      Reject(text, "is a label or an od dump; put a table's bytes in b'...'");
    }
    text.remove_prefix(lead == "b");
    bool spaced = Has(text, kSeparators);
    for (Text rest = text, w; !(w = TakeWord(rest, kSeparators)).empty();)
      spaced &= w.size() == 4 && w.starts_with("\\x");
    if (spaced && Has(text, " ,;"))
      table.note = "took spaces and commas for separators, not for bytes";
    if (lead == "b")
      table.note = "took the first b for a literal's prefix; \\x62 is the byte";
    for (Text w; !(w = TakeWord(text, spaced ? kSeparators : "")).empty();)
      ReadCharacters(w, "");
  }

  // Takes off "[...]", "[]byte{...}", "vec![...]" and the like.
  [[nodiscard]] Text InsideBrackets(Text text) const {
    if (!Has(text, "[{")) return text;
    const size_t open = text.rfind(text.ends_with('}') ? '{' : '[');
    if (open == Text::npos || !Has(text.substr(text.size() - 1), "]}")) {
      Fail(text.substr(text.find_last_of("[{")),
           "this bracket is not closed at the end; paste the whole table only");
    }
    const Text type = Trim(text.substr(0, open));
    if (!type.empty() && !type.ends_with("byte") && !type.ends_with("uint8") &&
        type != "vec!" && type != "&") {
      Reject(type, "comes before the list");
    }
    return text.substr(open + 1, text.size() - open - 2);
  }

  void ReadNumbers(Text text, Reading reading) {
    const bool listed = Has(text, "[{,");
    const bool commas = Has(text, "[{") && Has(text, ",");
    text = InsideBrackets(text);
    Refuse(text, "*", "stands for lines that a dump left out; add -v to od");
    // One long run of hex, which a terminal may have wrapped in mid-byte.
    const size_t width = text.find_first_of("\r\n");
    if (width != Text::npos && width >= 8 && !listed &&
        reading != Reading::kDecimal) {
      std::string run;
      for (Text t = text; !t.empty();) run += Trim(TakeWord(t, "\r\n"));
      if (auto bytes = FromHex(run)) return table.bytes.swap(*bytes);
    }
    Bytes as[2];  // Decimal, then hex.
    Text bad[2];
    bool marked = false;
    bool pairs = !listed;
    const Text separators = Has(text, kSeparators) ? kSeparators : ":";
    for (Text word; !(word = TakeWord(text, separators)).empty();) {
      if (commas && Starts(text, "\r\n") && Has(text.substr(0, 3), kDigits))
        Reject(word, "ends its line with no comma; was the number wrapped?");
      // In a list, 1000 is a number that is too large rather than two bytes.
      const bool large = listed && word.size() > 2 && Only(word, kDigits);
      if (bad[0].empty() && !ReadWord(word, false, as[0])) bad[0] = word;
      if (bad[1].empty() && (large || !ReadWord(word, true, as[1])))
        bad[1] = word;
      const bool padded = word.size() > 1 && word[0] == '0';
      marked |= !Is0x(word) && (padded || Has(word, "abcdefABCDEF"));
      pairs &= !Is0x(word) && word.size() % 2 == 0;
    }
    const bool looks = (marked || pairs) && (bad[1].empty() || !bad[0].empty());
    const bool guess = reading == Reading::kGuess;
    const bool hex = guess ? looks : reading == Reading::kHex;
    if (!bad[hex].empty()) {
      Reject(bad[hex], hex ? "is not hex bytes of two digits each"
                           : "is not a byte from 0 to 255");
    }
    if (guess && bad[!hex].empty() && as[0] != as[1]) {
      table.note = hex ? "read as hex; for decimal, add --as decimal"
                       : "read as decimal; for hex, add --as hex";
    }
    table.bytes = std::move(as[hex]);
  }
};

}  // namespace

PastedTable ReadPastedText(std::string_view text, Reading reading) {
  if (reading == Reading::kRaw) return {Bytes(text.begin(), text.end())};
  Reader reader{Plain(text)};
  reader.Read(reading);
  return std::move(reader.table);
}

PastedTable ReadPastedFile(const std::string& contents, Reading reading) {
  if (reading == Reading::kRaw) return ReadPastedText(contents, reading);
  if (contents.empty()) return {{}, "the input is empty"};
  const std::string text = DecodeText(contents);
  if (reading == Reading::kGuess && contents != "\n" && !IsText(text)) {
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
