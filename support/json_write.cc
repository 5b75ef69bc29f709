// The library's own writer refuses lone surrogates, and needs the whole value.

#include "support/format.h"
#include "support/json_value.h"

template class nlohmann::basic_json<nlohmann::ordered_map>;

namespace plumbline {
namespace {

void WriteString(std::string_view text, std::string& out) {
  out += '"';
  // Most strings need no escape.
  const char* plain = text.data();
  for (const char* end = plain + text.size();
       plain != end && *plain >= '#' && *plain <= '~' && *plain != '\\';)
    ++plain;
  out.append(text.data(), plain - text.data());
  for (text.remove_prefix(plain - text.data()); !text.empty();) {
    const std::optional<CodePoint> point = FirstCodePoint(text);
    const uint32_t value = point ? point->value : 0xfffd;
    if (value == '"' || value == '\\' || value == '\n') {
      out += {'\\', value == '\n' ? 'n' : text[0]};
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

void Write(const Json& json, size_t indent, const LongArrays& arrays,
           std::string& out);

void PrintLongArray(const LongArrays::mapped_type& items, size_t indent,
                    const LongArrays& arrays, std::string& out) {
  constexpr size_t kBufferSize = 65536;
  bool empty = true;
  items([&](const Json& item) {
    out += std::exchange(empty, false) ? "[\n" : ",\n";
    Write(item, indent + 2, arrays, out.append(indent + 2, ' '));
    if (out.size() > kBufferSize) Print(std::exchange(out, {}));
  });
  out += empty ? "[]" : "\n" + std::string(indent, ' ') + "]";
}

void Write(const Json& json, size_t indent, const LongArrays& arrays,
           std::string& out) {
  if (json.is_string())
    return WriteString(json.get_ref<const std::string&>(), out);
  if (!json.is_structured()) {
    out += json.dump();
    return;
  }
  // A long array stands in for a null member of its name, at any depth.
  const auto is_long = [&](const Json::const_iterator& item) {
    return json.is_object() && item->is_null() && arrays.contains(item.key());
  };
  bool tall = false;
  for (auto item = json.begin(); item != json.end() && !tall; ++item) {
    tall = is_long(item) || (item->is_structured() && !item->empty());
  }
  out += json.is_object() ? '{' : '[';
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (item != json.begin()) out += tall ? "," : ", ";
    if (tall) out.append("\n").append(indent + 2, ' ');
    if (json.is_object()) {
      WriteString(item.key(), out);
      out += ": ";
    }
    if (is_long(item)) {
      PrintLongArray(arrays.at(item.key()), indent + 2, arrays, out);
    } else {
      Write(*item, indent + 2, arrays, out);
    }
  }
  if (tall) out.append("\n").append(indent, ' ');
  out += json.is_object() ? '}' : ']';
}

}  // namespace

std::string Dump(const Json& json) {
  std::string out;
  Write(json, 0, {}, out);
  return out += '\n';
}

void PrintJson(const Json& json, const LongArrays& arrays) {
  std::string out;
  Write(json, 0, arrays, out);
  Print(out += '\n');
}

}  // namespace plumbline
