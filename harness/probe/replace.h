#ifndef HARNESS_PROBE_REPLACE_H_
#define HARNESS_PROBE_REPLACE_H_

#include <string>
#include <string_view>

namespace plumbline::harness {

inline std::string ReplaceAll(std::string_view text, std::string_view from,
                              std::string_view to) {
  std::string result;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_REPLACE_H_
