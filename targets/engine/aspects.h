// Says in which ways two values differ.
#ifndef TARGETS_ENGINE_ASPECTS_H_
#define TARGETS_ENGINE_ASPECTS_H_

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "support/text.h"

namespace plumbline::targets {

template <typename T>
struct Aspect {
  const char* symptom;  ///< Of values that differ in it.
  void (*erase)(T&);    ///< Makes a value say nothing of it.
};

/// The symptoms of the fewest aspects without which `a` and `b` are `alike`,
/// or none if they differ in some other way. Where either of two
/// would do, the later is named.
template <typename T>
std::vector<std::string> Differences(const T& a, const T& b,
                                     std::span<const Aspect<T>> aspects,
                                     auto alike) {
  std::vector<bool> erased(aspects.size(), true);
  const auto are_alike = [&] {
    T first = a;
    T second = b;
    for (size_t i = 0; i < aspects.size(); ++i) {
      if (!erased[i]) continue;
      aspects[i].erase(first);
      aspects[i].erase(second);
    }
    return alike(first, second);
  };
  if (!are_alike()) return {};
  std::vector<std::string> symptoms;
  for (size_t i = 0; i < aspects.size(); ++i) {
    erased[i] = false;
    erased[i] = !are_alike();
    if (erased[i]) symptoms.emplace_back(aspects[i].symptom);
  }
  return symptoms;
}

/// An excerpt of `text` that takes in where it first differs from `other`.
inline std::string Contrasted(std::string_view text, std::string_view other) {
  constexpr size_t kShown = 600;
  const size_t same =
      std::mismatch(text.begin(), text.end(), other.begin(), other.end())
          .first -
      text.begin();
  if (same < kShown - 50 || text == other) return Excerpt(text, kShown);
  return "..." + Excerpt(text.substr(same - 100), kShown / 2);
}

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_ASPECTS_H_
