#include <nlohmann/json.hpp>

#include "targets/support/error.h"
#include "targets/support/files.h"
#include "targets/support/format.h"
#include "targets/support/json.h"

namespace plumbline {

/// Builds a Json from the library's parsing events.
class JsonParser {
 public:
  explicit JsonParser(std::string_view source) : source_(Printable(source)) {}

  Json Take() { return std::move(root_); }

  bool null() { return Add(Json()); }
  bool boolean(bool value) { return Add(value); }
  bool number_integer(int64_t value) { return Add(value); }
  bool number_unsigned(uint64_t value) { return Add(value); }
  bool number_float(double value, const std::string&) { return Add(value); }
  bool string(std::string& value) { return Add(std::move(value)); }
  static bool binary(nlohmann::json::binary_t&) { return false; }
  bool key(std::string& name) {
    key_ = std::move(name);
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
  Json root_;
  std::string key_;
  std::vector<Json*> open_;
};

Json Json::Parse(std::string text, std::string_view source) {
  text = DecodeText(std::move(text));
  if (Trim(text).empty()) throw InputError(Printable(source) + ": it is empty");
  JsonParser parser(source);
  nlohmann::json::sax_parse(text, &parser, nlohmann::json::input_format_t::json,
                            /*strict=*/true, /*ignore_comments=*/true);
  return parser.Take();
}

Json Json::Load(const std::string& path) {
  return Parse(ReadFile(path), path == "-" ? "standard input" : path);
}

}  // namespace plumbline
