#include <cmath>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline {

struct JsonView::Document {
  std::string source;
  Json root;
  /// The streamed array of which the root is an item, if any, and which item.
  std::string_view array;
  size_t index = 0;
};

namespace {

// The library refuses lone surrogates, which Python's names hold. So each goes
// through it as this noncharacter and its last three hex digits, which is as
// long as its escape, so that an error's column holds. The mark itself has 000.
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
      hidden +=
          Format("{}{:03x}", kMark, unit == kMarkValue ? 0 : unit & 0xfff);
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
    const std::string_view digits = text.substr(at + kMark.size(), 3);
    const uint32_t low = ParseNumber<uint32_t>(digits, 16).value_or(0);
    AppendCodePoint(low == 0 ? kMarkValue : 0xd000 | low, restored);
    text.remove_prefix(at + kMark.size() + digits.size());
  }
  return restored += text;
}

// The library's own builder has no limit on depth, drops a repeated key in
// silence, and takes quadratic time on a large object. This one also writes
// each streamed item over the last, so one of the same shape allocates nothing.
class Builder {
 public:
  Builder(std::string_view source, bool hidden, const JsonStreams& streams,
          uint64_t max_values)
      : hidden_(hidden), streams_(streams), max_values_(max_values) {
    item_->source = file_->source = Printable(source);
  }

  JsonView Take() { return {file_, file_->root}; }

  bool null() { return Add(nullptr); }
  bool boolean(bool value) { return Add(value); }
  bool number_integer(int64_t value) { return Add(value); }
  bool number_unsigned(uint64_t value) { return Add(value); }
  bool number_float(double value, const std::string&) { return Add(value); }
  bool string(std::string& text) {
    Next(Json::value_t::string).get_ref<std::string&>().assign(Restored(text));
    return EndValue();
  }
  static bool binary(Json::binary_t&) { return false; }
  bool key(std::string& name) {
    const size_t at = open_.back().size;
    auto& members = open_.back().json->get_ref<Json::object_t&>();
    Restored(name);
    if (at < members.size() && members.data()[at].first == name) return true;
    while (members.size() > at) members.pop_back();
    members.emplace_back(name, nullptr);
    return true;
  }
  bool start_object(size_t) { return Open(Next(Json::value_t::object)); }
  bool start_array(size_t) { return Open(Next(Json::value_t::array)); }
  bool end_object() { return Close<Json::object_t>(); }
  bool end_array() { return Close<Json::array_t>(); }
  bool parse_error(size_t at, const std::string&, const std::exception& error) {
    std::string message = error.what();
    message.erase(0, message.find("] ") + 2);  // The library's error id.
    if (!message.starts_with("parse error at"))
      message.insert(0, Format("before byte {}: ", at));
    throw InputError(Format("{}: not valid JSON: {}", file_->source,
                            Excerpt(Restored(message), 240)));
  }

 private:
  struct Level {
    Json* json;
    size_t size = 0;  // What it has beyond that is of an earlier item.
  };

  const std::string& Restored(std::string& text) const {
    return hidden_ ? text = RestoreLoneSurrogates(text) : text;
  }

  // Where the next value goes.
  Json& Next() {
    if (++held_ > max_values_) {
      throw InputError(
          Format("{}: it has more than the limit of {} JSON values",
                 file_->source, max_values_));
    }
    if (open_.empty()) return file_->root;
    Level& in = open_.back();
    const size_t at = in.size++;
    if (open_.size() == stream_depth_) {
      item_->index = at;
      return item_->root;
    }
    if (in.json->is_object())
      return in.json->get_ref<Json::object_t&>().data()[at].second;
    auto& items = in.json->get_ref<Json::array_t&>();
    return at < items.size() ? items[at] : items.emplace_back();
  }
  Json& Next(Json::value_t type) {
    Json& json = Next();
    return json.type() == type ? json : json = Json(type);
  }

  bool Add(Json value) {
    Next().swap(value);
    return EndValue();
  }

  bool EndValue() {
    if (open_.size() != stream_depth_) return true;
    (*stream_)(item_view_);
    held_ = held_before_stream_;
    return true;
  }

  bool Open(Json& json) {
    if (open_.size() == kMaxJsonDepth) {
      throw InputError(Format("{}: nested deeper than the limit of {} levels",
                              file_->source, kMaxJsonDepth));
    }
    if (stream_depth_ == SIZE_MAX && json.is_array()) SeekStream();
    open_.push_back({&json});
    return true;
  }

  void SeekStream() {
    const auto is_in = [](std::string_view key, const Level& at) {
      return at.json->is_object() &&
             at.json->get_ref<Json::object_t&>().back().first == key;
    };
    for (const auto& [path, take] : streams_) {
      if (!std::ranges::equal(Split(path, "."), open_, is_in)) continue;
      item_->array = path;
      stream_ = &take;
      stream_depth_ = open_.size() + 1;
      held_before_stream_ = held_;
    }
  }

  template <typename Container>
  bool Close() {
    auto& all = open_.back().json->get_ref<Container&>();
    while (all.size() > open_.back().size) all.pop_back();
    if (open_.size() == stream_depth_) stream_depth_ = SIZE_MAX;
    open_.pop_back();
    return EndValue();
  }

  using Document = JsonView::Document;
  std::shared_ptr<Document> file_ = std::make_shared<Document>();
  std::shared_ptr<Document> item_ = std::make_shared<Document>();
  JsonView item_view_{item_, item_->root};
  bool hidden_;
  const JsonStreams& streams_;
  uint64_t max_values_;
  uint64_t held_ = 0;
  std::vector<Level> open_;
  // Of the streamed array that is open, if any.
  size_t stream_depth_ = SIZE_MAX;
  const JsonStreams::mapped_type* stream_ = nullptr;
  uint64_t held_before_stream_ = 0;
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
  // The library would take it for the end, and drop the rest.
  if (const size_t at = text.find('\0'); at != std::string_view::npos) {
    throw InputError(
        Format("{}: not valid JSON: byte {} is a NUL", Printable(source), at));
  }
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
  std::string place = *PathTo(*json_, document_->root);
  if (!document_->array.empty())
    place = Format("{}[{}]{}", document_->array, document_->index, place);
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
  return Map(json_->get_ref<const Json::array_t&>(),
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
    large = hex ? ParseHex(text) : ParseNumber<uint64_t>(text);
    if (!large) small = ParseNumber<int64_t>(text);
  } else if (json_->is_number_unsigned()) {
    large = json_->get<uint64_t>();
  } else if (json_->is_number_integer() ||
             (json_->is_number() && std::trunc(Real()) == Real() &&
              std::abs(Real()) < kExactLimit)) {
    small = json_->get<int64_t>();
  }
  if (large && *large <= most) return *large;
  if (!small || *small < least || std::cmp_greater(*small, most))
    Expect(false, Format("an integer from {} to {}", least, most));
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
