// Reading and printing JSON. The values are nlohmann/json's, which is slow to
// compile, so only files that build values include json_value.h.
#ifndef SUPPORT_JSON_H_
#define SUPPORT_JSON_H_

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace plumbline {

/// Strings are UTF-8, and may hold lone surrogates, as Python's names do.
using Json = nlohmann::ordered_json;

inline constexpr size_t kMaxJsonDepth = 200;
inline constexpr uint64_t kMaxJsonValues = uint64_t{1} << 25;

/// Part of a parsed file, which it keeps alive. A wrong type or a missing key
/// throws an InputError such as "a.json: samples[3]: expected an object".
class JsonView {
 public:
  struct Document;
  JsonView(std::shared_ptr<const Document> document, const Json& json)
      : document_(std::move(document)), json_(&json) {}

  JsonView operator[](std::string_view key) const;
  /// Nothing if the key is absent or null.
  [[nodiscard]] std::optional<JsonView> Find(std::string_view key) const;
  [[nodiscard]] std::vector<JsonView> Items() const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonView>> Members() const;

  [[nodiscard]] const Json& json() const { return *json_; }
  [[nodiscard]] bool IsNull() const;
  [[nodiscard]] bool IsString() const;

  [[nodiscard]] bool Bool() const;
  [[nodiscard]] double Real() const;
  [[nodiscard]] const std::string& String() const;
  [[nodiscard]] Bytes Hex() const;
  /// Also takes a whole real number, and a string such as "12" or "0x40".
  template <std::integral T>
  [[nodiscard]] T Integer(T most = std::numeric_limits<T>::max()) const {
    return static_cast<T>(IntegerBits(std::numeric_limits<T>::min(), most));
  }

  template <std::integral T>
  [[nodiscard]] std::vector<T> Integers() const {
    return Map(Items(), [](const JsonView& each) { return each.Integer<T>(); });
  }
  [[nodiscard]] std::vector<std::string> Strings() const {
    return Map(Items(), &JsonView::String);
  }

  /// Sets `value`, which may be an optional, if the key is there.
  template <typename T>
  void Read(std::string_view key, T& value) const {
    if (const auto member = Find(key)) member->Into(value);
  }

  [[noreturn]] void Fail(std::string_view problem) const;

  /// Fails unless the "version" member is a format version up to `newest`.
  void RequireVersion(int newest) const;

 private:
  void Into(bool& value) const { value = Bool(); }
  void Into(double& value) const { value = Real(); }
  void Into(std::string& value) const { value = String(); }
  template <std::integral T>
  void Into(T& value) const {
    value = Integer<T>();
  }
  template <typename T>
  void Into(std::optional<T>& value) const {
    Into(value.emplace());
  }

  void Expect(bool found, std::string_view what) const;
  [[nodiscard]] const Json* Member(std::string_view key) const;
  [[nodiscard]] uint64_t IntegerBits(int64_t least, uint64_t most) const;

  std::shared_ptr<const Document> document_;
  const Json* json_;
};

/// By path, such as "input.samples": arrays whose items are handed over as they
/// are read, and not kept.
using JsonStreams = std::map<std::string, std::function<void(const JsonView&)>>;

/// Accepts comments. Throws an InputError that starts with `source`, as it does
/// rather than hold more than `max_values` at once.
JsonView ParseJson(std::string_view text, std::string_view source,
                   const JsonStreams& streams = {},
                   uint64_t max_values = kMaxJsonValues);
JsonView LoadJson(const std::string& path);

/// Indented, with each array or object that holds only plain values on one
/// line. Ends with a newline.
std::string Dump(const Json& json);

/// By key: arrays too long to hold, each of which stands in for any null member
/// of that name. Each function hands over its items in turn.
using JsonSink = std::function<void(const Json&)>;
using LongArrays = std::map<std::string, std::function<void(const JsonSink&)>>;

/// Prints Dump(json), with the long arrays in place of those members.
void PrintJson(const Json& json, const LongArrays& arrays = {});

}  // namespace plumbline

#endif  // SUPPORT_JSON_H_
