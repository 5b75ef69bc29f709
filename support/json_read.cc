#include <cmath>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline {

struct JsonView::Document {
  std::string source;
  std::string place;  ///< Of the root, if that is an item of a streamed array.
  Json root;
};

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

JsonView View(JsonView::Document document) {
  const auto kept = std::make_shared<JsonView::Document>(std::move(document));
  return {kept, kept->root};
}

// The library's own builder has no limit on depth, drops a repeated key in
// silence, and takes quadratic time on a large object.
class Builder {
 public:
  Builder(std::string_view source, bool hidden, const JsonStreams& streams,
          uint64_t max_values)
      : document_{Printable(source)},
        hidden_(hidden),
        streams_(streams),
        max_values_(max_values) {}

  JsonView Take() { return View(std::move(document_)); }

  bool null() { return Add(nullptr); }
  bool boolean(bool value) { return Add(value); }
  bool number_integer(int64_t value) { return Add(value); }
  bool number_unsigned(uint64_t value) { return Add(value); }
  bool number_float(double value, const std::string&) { return Add(value); }
  bool string(std::string& value) { return Add(Text(value)); }
  static bool binary(Json::binary_t&) { return false; }
  bool key(std::string& name) {
    open_.back().key = Text(name);
    return true;
  }
  bool start_object(size_t) { return Open(Json::object()); }
  bool start_array(size_t) { return Open(Json::array()); }
  bool end_object() { return end_array(); }
  bool end_array() {
    Json whole = std::move(open_.back().json);
    open_.pop_back();
    return Add(std::move(whole));
  }
  bool parse_error(size_t, const std::string&, const std::exception& error) {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);  // The library's error id.
    throw InputError(Format("{}: not valid JSON: {}", document_.source,
                            Excerpt(message, 240)));
  }

 private:
  struct Level {
    Json json;
    const JsonStreams::value_type* stream = nullptr;
    size_t streamed = 0;
    uint64_t held_before = 0;
    std::string key;  // Of the member that is being read.
  };

  std::string Text(std::string& text) const {
    return hidden_ ? RestoreLoneSurrogates(text) : std::move(text);
  }

  bool Add(Json value) {
    if (++held_ > max_values_) {
      throw InputError(
          Format("{}: it has more than the limit of {} JSON values",
                 document_.source, max_values_));
    }
    if (open_.empty()) {
      document_.root = std::move(value);
    } else if (Level& in = open_.back(); in.json.is_object()) {
      in.json.get_ref<Json::object_t&>().emplace_back(in.key, std::move(value));
    } else if (in.stream == nullptr) {
      in.json.push_back(std::move(value));
    } else {
      const std::string place =
          Format("{}[{}]", in.stream->first, in.streamed++);
      in.stream->second(View({document_.source, place, std::move(value)}));
      held_ = in.held_before;
    }
    return true;
  }

  bool Open(Json container) {
    if (open_.size() == kMaxJsonDepth) {
      throw InputError(Format("{}: nested deeper than the limit of {} levels",
                              document_.source, kMaxJsonDepth));
    }
    const JsonStreams::value_type* stream = nullptr;
    for (const auto& candidate : streams_) {
      const std::vector<std::string_view> path = Split(candidate.first, ".");
      if (std::equal(path.begin(), path.end(), open_.begin(), open_.end(),
                     [](auto key, const Level& at) { return key == at.key; })) {
        stream = &candidate;
      }
    }
    open_.push_back({std::move(container), stream, 0, held_});
    return true;
  }

  JsonView::Document document_;
  bool hidden_;
  const JsonStreams& streams_;
  uint64_t max_values_;
  uint64_t held_ = 0;
  std::vector<Level> open_;
};

// Such as ".samples[3]". Worked out only for an error, so views stay small.
std::optional<std::string> PathTo(const Json& wanted, const Json& from) {
  if (&wanted == &from) return "";
  if (!from.is_structured()) return std::nullopt;
  for (const auto& item : from.items()) {
    if (const auto rest = PathTo(wanted, item.value())) {
      return from.is_array() ? Format("[{}]{}", item.key(), *rest)
                             : Format(".{}{}", Excerpt(item.key()), *rest);
    }
  }
  return std::nullopt;
}

}  // namespace

JsonView ParseJson(std::string_view text, std::string_view source,
                   const JsonStreams& streams, uint64_t max_values) {
  if (Trim(text).empty()) throw InputError(Printable(source) + ": it is empty");
  std::string hidden;
  if (Contains(text, "\\ud") || Contains(text, "\\uD")) {
    text = hidden = HideLoneSurrogates(text);
  }
  Builder builder(source, !hidden.empty(), streams, max_values);
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return builder.Take();
}

JsonView LoadJson(const std::string& path) {
  return ParseJson(ReadFile(path), path);
}

void JsonView::Fail(std::string_view problem) const {
  std::string place = document_->place + *PathTo(*json_, document_->root);
  if (place.starts_with('.')) place.erase(0, 1);
  throw InputError(Format("{}: {}{}{}", document_->source, place,
                          place.empty() ? "" : ": ", problem));
}

void JsonView::Expect(bool found, std::string_view what) const {
  if (found) return;
  Fail(Format("expected {}, found {}", what,
              json_->is_structured() ? Format("an {}", json_->type_name())
                                     : Excerpt(Trim(Dump(*json_)), 40)));
}

const Json* JsonView::Member(std::string_view key) const {
  Expect(json_->is_object(), "an object");
  const Json* found = nullptr;
  for (const auto& [name, value] : json_->get_ref<const Json::object_t&>()) {
    if (name != key) continue;
    if (found != nullptr) Fail(Format("the key \"{}\" appears twice", key));
    found = &value;
  }
  return found;
}

JsonView JsonView::operator[](std::string_view key) const {
  const Json* member = Member(key);
  if (member == nullptr) Fail(Format("the key \"{}\" is missing", key));
  return {document_, *member};
}

std::optional<JsonView> JsonView::Find(std::string_view key) const {
  const Json* member = Member(key);
  if (member == nullptr || member->is_null()) return std::nullopt;
  return JsonView(document_, *member);
}

std::vector<JsonView> JsonView::Items() const {
  Expect(json_->is_array(), "an array");
  return Map(*json_,
             [&](const Json& item) { return JsonView(document_, item); });
}

std::vector<std::pair<std::string, JsonView>> JsonView::Members() const {
  Expect(json_->is_object(), "an object");
  std::vector<std::pair<std::string, JsonView>> members;
  for (const auto& [name, value] : json_->get_ref<const Json::object_t&>()) {
    members.emplace_back(name, JsonView(document_, value));
  }
  return members;
}

bool JsonView::IsNull() const { return json_->is_null(); }
bool JsonView::IsString() const { return json_->is_string(); }

bool JsonView::Bool() const {
  Expect(json_->is_boolean(), "true or false");
  return json_->get<bool>();
}

double JsonView::Real() const {
  Expect(json_->is_number(), "a number");
  return json_->get<double>();
}

const std::string& JsonView::String() const {
  Expect(IsString(), "a string");
  return json_->get_ref<const std::string&>();
}

Bytes JsonView::Hex() const {
  std::optional<Bytes> bytes = FromHex(String());
  Expect(bytes.has_value(), "pairs of hex digits");
  return std::move(*bytes);
}

uint64_t JsonView::IntegerBits(int64_t least, uint64_t most) const {
  // From here on, a double no longer holds every integer.
  constexpr double kExactLimit = 0x1p53;
  std::optional<uint64_t> large;
  std::optional<int64_t> small;
  if (IsString()) {
    const std::string_view text = Trim(String());
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    large = ParseNumber<uint64_t>(text.substr(hex ? 2 : 0), hex ? 16 : 10);
    if (!large) small = ParseNumber<int64_t>(text);
  } else if (json_->is_number_unsigned()) {
    large = json_->get<uint64_t>();
  } else if (json_->is_number_integer() ||
             (json_->is_number() && std::trunc(Real()) == Real() &&
              std::abs(Real()) < kExactLimit)) {
    small = json_->get<int64_t>();
  }
  if (large && *large <= most) return *large;
  Expect(small && *small >= least && std::cmp_less_equal(*small, most),
         Format("an integer from {} to {}", least, most));
  return *small;
}

void JsonView::RequireVersion(int newest) const {
  const JsonView member = (*this)["version"];
  const int version = member.Integer<int>();
  if (version < 1 || version > newest) {
    member.Fail(Format(
        "format version {} is unknown; this Plumbline reads up to version {}",
        version, newest));
  }
}

}  // namespace plumbline
