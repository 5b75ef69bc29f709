#include "support/json.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/error.h"
#include "support/format.h"

namespace plumbline {
namespace {

void WriteString(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const std::optional<CodePoint> point = FirstCodePoint(text);
    const uint32_t value = point ? point->value : 0xfffd;
    if (value == '"' || value == '\\') {
      out += {'\\', text[0]};
    } else if (value == '\n') {
      out += "\\n";
    } else if (!point || value < 0x20 || (value >= 0x7f && value < 0xa0) ||
               (value >= 0xd800 && value <= 0xdfff)) {
      out += Format("\\u{:04x}", value);
    } else {
      out += text.substr(0, point->size);
    }
    text.remove_prefix(point ? point->size : 1);
  }
  out += '"';
}

}  // namespace

Json::Json() = default;
Json::Json(std::nullptr_t) {}
Json::Json(bool value) : type_(Type::kBool), bits_(value ? 1 : 0) {}
Json::Json(double value)
    : type_(std::isfinite(value) ? Type::kReal : Type::kNull),
      bits_(std::bit_cast<uint64_t>(value)) {}
Json::Json(const char* value) : Json(std::string(value)) {}
Json::Json(std::string_view value) : Json(std::string(value)) {}
Json::Json(std::string value) : type_(Type::kString), text_(std::move(value)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

void Json::SetInteger(uint64_t bits, bool negative) {
  type_ = Type::kInteger;
  bits_ = bits;
  negative_ = negative;
}

Json Json::Array(std::initializer_list<Json> items) {
  Json array;
  array.type_ = Type::kArray;
  array.items_.assign(items);
  return array;
}

Json Json::Object(
    std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json object;
  object.type_ = Type::kObject;
  for (const auto& [key, value] : members) object.Set(key, value);
  return object;
}

Json& Json::Push(Json item) { return items_.emplace_back(std::move(item)); }

Json& Json::Set(std::string_view key, Json value) {
  value.key_ = key;
  for (Json& member : items_) {
    if (member.key_ == key) {
      member = std::move(value);
      return *this;
    }
  }
  Push(std::move(value));
  return *this;
}

void Json::Write(std::string& out, std::optional<size_t> indent) const {
  switch (type_) {
    case Type::kNull:
      out += "null";
      return;
    case Type::kBool:
      out += bits_ != 0 ? "true" : "false";
      return;
    case Type::kInteger:
      out += negative_ ? std::to_string(static_cast<int64_t>(bits_))
                       : std::to_string(bits_);
      return;
    case Type::kReal:
      out += Format("{}", std::bit_cast<double>(bits_));
      return;
    case Type::kString:
      WriteString(text_, out);
      return;
    case Type::kArray:
    case Type::kObject:
      break;
  }
  if (std::all_of(items_.begin(), items_.end(),
                  [](const Json& item) { return item.items_.empty(); })) {
    indent.reset();
  }
  const bool object = type_ == Type::kObject;
  out += object ? '{' : '[';
  for (const Json& item : items_) {
    if (&item != items_.data()) out += indent ? "," : ", ";
    if (indent) out.append("\n").append(*indent + 2, ' ');
    if (object) {
      WriteString(item.key_, out);
      out += ": ";
    }
    item.Write(out, indent ? std::optional(*indent + 2) : std::nullopt);
  }
  if (indent) out.append("\n").append(*indent, ' ');
  out += object ? '}' : ']';
}

std::string Json::Dump() const {
  std::string out;
  Write(out, 0);
  return out + '\n';
}

std::string Json::DumpLine() const {
  std::string out;
  Write(out, std::nullopt);
  return out;
}

JsonView::JsonView(const Json& json, std::string_view source)
    : json_(&json), place_(Printable(source)), at_root_(true) {}

JsonView::JsonView(const Json& json, const JsonView& parent,
                   std::string_view step)
    : json_(&json), place_(parent.place_) {
  if (parent.at_root_) {
    place_ += ": ";
    if (step.starts_with('.')) step.remove_prefix(1);
  }
  place_ += step;
}

void JsonView::Fail(std::string_view problem) const {
  throw InputError(Format("{}: {}", place_, problem));
}

void JsonView::Expect(Json::Type type, std::string_view name) const {
  if (Is(type)) return;
  Fail(Format("expected {}, found {}", name, Excerpt(json_->DumpLine(), 40)));
}

const Json* JsonView::Member(std::string_view key) const {
  Expect(Json::Type::kObject, "an object");
  const Json* found = nullptr;
  for (const Json& member : json_->items_) {
    if (member.key_ != key) continue;
    if (found != nullptr) Fail(Format("the key \"{}\" appears twice", key));
    found = &member;
  }
  return found;
}

JsonView JsonView::operator[](std::string_view key) const {
  const Json* member = Member(key);
  if (member == nullptr) Fail(Format("the key \"{}\" is missing", key));
  return {*member, *this, "." + member->key_};
}

std::optional<JsonView> JsonView::Find(std::string_view key) const {
  const Json* member = Member(key);
  if (member == nullptr || member->type_ == Json::Type::kNull) {
    return std::nullopt;
  }
  return JsonView(*member, *this, "." + member->key_);
}

std::vector<JsonView> JsonView::Items() const {
  Expect(Json::Type::kArray, "an array");
  std::vector<JsonView> views;
  views.reserve(json_->items_.size());
  for (const Json& item : json_->items_) {
    views.push_back({item, *this, "[" + std::to_string(views.size()) + "]"});
  }
  return views;
}

std::vector<std::pair<std::string, JsonView>> JsonView::Members() const {
  Expect(Json::Type::kObject, "an object");
  std::vector<std::pair<std::string, JsonView>> members;
  for (const Json& member : json_->items_) {
    members.emplace_back(member.key_,
                         JsonView(member, *this, "." + Excerpt(member.key_)));
  }
  return members;
}

bool JsonView::Bool() const {
  Expect(Json::Type::kBool, "true or false");
  return json_->bits_ != 0;
}

double JsonView::Real() const {
  if (Is(Json::Type::kInteger)) return static_cast<double>(Integer<int64_t>());
  Expect(Json::Type::kReal, "a number");
  return std::bit_cast<double>(json_->bits_);
}

const std::string& JsonView::String() const {
  Expect(Json::Type::kString, "a string");
  return json_->text_;
}

Bytes JsonView::Hex() const {
  std::optional<Bytes> bytes = FromHex(String());
  if (!bytes) Fail("expected pairs of hex digits, found " + Excerpt(String()));
  return std::move(*bytes);
}

uint64_t JsonView::IntegerBits(int64_t least, uint64_t most) const {
  // From here on, a double no longer holds every integer.
  constexpr double kExactLimit = 0x1p53;
  Json number;
  if (Is(Json::Type::kInteger)) {
    number = *json_;
  } else if (Is(Json::Type::kReal)) {
    if (std::trunc(Real()) == Real() && std::abs(Real()) < kExactLimit) {
      number = static_cast<int64_t>(Real());
    }
  } else if (IsString()) {
    const std::string_view text = Trim(String());
    if (text.starts_with("0x") || text.starts_with("0X")) {
      number = ParseNumber<uint64_t>(text.substr(2), 16);
    } else if (text.starts_with('-')) {
      number = ParseNumber<int64_t>(text);
    } else {
      number = ParseNumber<uint64_t>(text);
    }
  }
  const bool fits = number.negative_
                        ? static_cast<int64_t>(number.bits_) >= least
                        : number.bits_ <= most;
  if (number.type_ != Json::Type::kInteger || !fits) {
    Fail(Format("expected an integer from {} to {}, found {}", least, most,
                Excerpt(json_->DumpLine(), 40)));
  }
  return number.bits_;
}

void JsonView::RequireVersion(int newest) const {
  const JsonView member = (*this)["version"];
  const int version = member.Integer<int>();
  if (version < 1 || version > newest) {
    member.Fail(
        Format("format version {} is unknown; this Plumbline reads up "
               "to version {}",
               version, newest));
  }
}

}  // namespace plumbline
