// A JSON value, and a view of one whose errors say where they are.
// Only json_parse.cc includes the parsing library, which is slow to compile.
#ifndef SUPPORT_JSON_H_
#define SUPPORT_JSON_H_

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text.h"

namespace plumbline {

inline constexpr size_t kMaxJsonDepth = 200;

/// Build one as `Json::Object({{"line", 3}, {"file", name}})`. Keys keep their
/// order. Strings are UTF-8; lone surrogates are written as \uXXXX.
class Json {
 public:
  enum class Type : uint8_t {
    kNull,
    kBool,
    kInteger,
    kReal,
    kString,
    kArray,
    kObject
  };

  // NOLINTBEGIN(google-explicit-constructor): values convert as literals do.
  Json();
  Json(std::nullptr_t);
  Json(bool value);
  Json(double value);
  Json(const char* value);
  Json(std::string_view value);
  Json(std::string value);
  template <std::integral T>
  Json(T value) : Json() {
    SetInteger(static_cast<uint64_t>(value), std::cmp_less(value, 0));
  }
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  template <typename T>
  Json(const std::vector<T>& values) : Json(Array()) {
    for (const T& value : values) Push(Json(value));
  }
  // NOLINTEND(google-explicit-constructor)
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json Array(std::initializer_list<Json> items = {});
  static Json Object(
      std::initializer_list<std::pair<std::string_view, Json>> members = {});

  /// Accepts a byte-order mark, UTF-16 and comments. Throws InputError, which
  /// starts with `source`.
  static Json Parse(std::string text, std::string_view source);
  static Json Load(const std::string& path);

  /// Appends to an array, and returns the new item.
  Json& Push(Json item);
  /// Adds or replaces an object's member, and returns the object.
  Json& Set(std::string_view key, Json value);

  /// Indented, with each array or object that holds only plain values on one
  /// line. Ends with a newline.
  [[nodiscard]] std::string Dump() const;
  /// On one line, with no newline.
  [[nodiscard]] std::string DumpLine() const;

  [[nodiscard]] Type type() const { return type_; }
  /// The items of an array, or the values of an object.
  [[nodiscard]] const std::vector<Json>& items() const { return items_; }

 private:
  friend class JsonView;
  friend class JsonParser;

  void SetInteger(uint64_t bits, bool negative);
  void Write(std::string& out, std::optional<size_t> indent) const;

  Type type_ = Type::kNull;
  bool negative_ = false;
  uint64_t bits_ = 0;  // A bool, an integer or a double.
  std::string text_;
  std::string key_;  // Set when this is a member of an object.
  std::vector<Json> items_;
};

/// Reads a Json that outlives it. A wrong type or a missing key throws an
/// InputError such as "stacks.json: samples[3].count: expected an integer".
class JsonView {
 public:
  JsonView(const Json& json, std::string_view source);
  JsonView(Json&& json, std::string_view source) = delete;

  JsonView operator[](std::string_view key) const;
  /// Nothing if the key is absent or null.
  [[nodiscard]] std::optional<JsonView> Find(std::string_view key) const;
  [[nodiscard]] std::vector<JsonView> Items() const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonView>> Members() const;

  [[nodiscard]] const Json& json() const { return *json_; }
  [[nodiscard]] bool IsNull() const { return Is(Json::Type::kNull); }
  [[nodiscard]] bool IsString() const { return Is(Json::Type::kString); }

  [[nodiscard]] bool Bool() const;
  [[nodiscard]] double Real() const;
  [[nodiscard]] const std::string& String() const;
  [[nodiscard]] Bytes Hex() const;
  /// Also takes a whole real number, and a string such as "12" or "0x40".
  template <std::integral T>
  [[nodiscard]] T Integer(T most = std::numeric_limits<T>::max()) const {
    return static_cast<T>(IntegerBits(std::numeric_limits<T>::min(), most));
  }

  [[noreturn]] void Fail(std::string_view problem) const;

  /// Fails unless the "version" member is a format version up to `newest`.
  void RequireVersion(int newest) const;

 private:
  JsonView(const Json& json, const JsonView& parent, std::string_view step);
  [[nodiscard]] bool Is(Json::Type type) const { return json_->type_ == type; }
  void Expect(Json::Type type, std::string_view name) const;
  [[nodiscard]] const Json* Member(std::string_view key) const;
  [[nodiscard]] uint64_t IntegerBits(int64_t least, uint64_t most) const;

  const Json* json_;
  std::string place_;
  bool at_root_ = false;
};

}  // namespace plumbline

#endif  // SUPPORT_JSON_H_
