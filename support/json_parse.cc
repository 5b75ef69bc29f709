#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"

namespace plumbline {
namespace {

// The library refuses lone surrogates, which Python's names hold. So each goes
// through it as this noncharacter and four hex digits, as does the mark itself.
constexpr char32_t kMarkValue = 0xfdd0;
constexpr std::string_view kMark = "\xef\xb7\x90";

// The value of the \uXXXX that `text` starts with, or 0.
uint32_t EscapeAt(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  return ParseNumber<uint32_t>(text.substr(2, 4), 16).value_or(0);
}

std::string HideLoneSurrogates(std::string_view text) {
  std::string hidden;
  while (!text.empty()) {
    const bool raw_mark = text.starts_with(kMark);
    const uint32_t unit = raw_mark ? kMarkValue : EscapeAt(text);
    size_t size = text[0] == '\\' ? 2 : 1;
    if (unit >> 10 == 0x36 && EscapeAt(text.substr(6)) >> 10 == 0x37) {
      size = 12;  // A pair.
    } else if (unit >> 11 == 0x1b || unit == kMarkValue) {
      hidden += Format("{}{:04x}", kMark, unit);
      text.remove_prefix(raw_mark ? kMark.size() : 6);
      continue;
    }
    hidden += text.substr(0, size);
    text.remove_prefix(std::min(size, text.size()));
  }
  return hidden;
}

std::string RestoreLoneSurrogates(std::string_view text) {
  std::string restored;
  for (size_t at = 0; (at = text.find(kMark)) != std::string_view::npos;) {
    restored += text.substr(0, at);
    const std::string_view digits = text.substr(at + kMark.size(), 4);
    AppendCodePoint(ParseNumber<uint32_t>(digits, 16).value_or(0), restored);
    text.remove_prefix(at + kMark.size() + digits.size());
  }
  return restored += text;
}

}  // namespace

/// Builds a Json from the library's parsing events.
class JsonParser {
 public:
  JsonParser(std::string_view source, bool surrogates_hidden)
      : source_(Printable(source)), surrogates_hidden_(surrogates_hidden) {}

  Json Take() { return std::move(root_); }

  bool null() { return Add(Json()); }
  bool boolean(bool value) { return Add(value); }
  bool number_integer(int64_t value) { return Add(value); }
  bool number_unsigned(uint64_t value) { return Add(value); }
  bool number_float(double value, const std::string&) { return Add(value); }
  bool string(std::string& value) { return Add(Text(value)); }
  static bool binary(nlohmann::json::binary_t&) { return false; }
  bool key(std::string& name) {
    key_ = Text(name);
    return true;
  }
  bool start_object(size_t) { return Open(Json::Object()); }
  bool start_array(size_t) { return Open(Json::Array()); }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_.pop_back();
    return true;
  }
  bool parse_error(size_t, const std::string&, const std::exception& error) {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);  // The library's error id.
    throw InputError(
        Format("{}: not valid JSON: {}", source_, Excerpt(message, 240)));
  }

 private:
  std::string Text(std::string& text) const {
    return surrogates_hidden_ ? RestoreLoneSurrogates(text) : std::move(text);
  }

  Json& Place(Json value) {
    value.key_ = std::exchange(key_, {});
    if (open_.empty()) return root_ = std::move(value);
    return open_.back()->Push(std::move(value));
  }

  bool Add(Json value) {
    Place(std::move(value));
    return true;
  }

  bool Open(Json container) {
    if (open_.size() == kMaxJsonDepth) {
      throw InputError(Format("{}: nested deeper than the limit of {} levels",
                              source_, kMaxJsonDepth));
    }
    open_.push_back(&Place(std::move(container)));
    return true;
  }

  std::string source_;
  bool surrogates_hidden_;
  Json root_;
  std::string key_;
  std::vector<Json*> open_;
};

Json Json::Parse(std::string text, std::string_view source) {
  text = DecodeText(std::move(text));
  if (Trim(text).empty()) throw InputError(Printable(source) + ": it is empty");
  const bool surrogates = text.find("\\ud") != std::string::npos ||
                          text.find("\\uD") != std::string::npos;
  if (surrogates) text = HideLoneSurrogates(text);
  JsonParser parser(source, surrogates);
  nlohmann::json::sax_parse(text, &parser, nlohmann::json::input_format_t::json,
                            /*strict=*/true, /*ignore_comments=*/true);
  return parser.Take();
}

Json Json::Load(const std::string& path) {
  return Parse(ReadFile(path), path == "-" ? "standard input" : path);
}

}  // namespace plumbline
