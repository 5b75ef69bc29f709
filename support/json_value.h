// For files that build JSON values.
#ifndef SUPPORT_JSON_VALUE_H_
#define SUPPORT_JSON_VALUE_H_

#include <nlohmann/json.hpp>
#include <optional>

#include "support/json.h"

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(plumbline::Json& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
};

// Compiled once, in json_write.cc.
extern template class nlohmann::basic_json<nlohmann::ordered_map>;

#endif  // SUPPORT_JSON_VALUE_H_
