#ifndef DECODERS_PPROF_STRING_POOL_H_
#define DECODERS_PPROF_STRING_POOL_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decoders/support/interner.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

/// Marks a record of the current input that the merge has not needed yet.
inline constexpr Index kUnseen = UINT32_MAX;

/// The strings of a merge, each held once. 0 is the empty string.
class StringPool {
 public:
  StringPool() { pool_.Intern({}); }

  /// `strings` must outlive the calls of Import() that follow.
  void BeginInput(const std::vector<std::string>& strings) {
    input_ = strings;
    imported_.assign(strings.size(), kUnseen);
  }

  /// The pool's index for a string of the current input.
  StringIndex Import(StringIndex index) {
    StringIndex& imported = imported_[index];
    if (imported == kUnseen) imported = pool_.Intern(input_[index]);
    return imported;
  }

  std::string_view operator[](StringIndex index) const {
    const std::span<const char> text = pool_[index];
    return {text.data(), text.size()};
  }

  /// Of two strings, the lesser, unless it is empty. Unlike pprof's "the first
  /// input wins", this is commutative.
  [[nodiscard]] StringIndex Preferred(StringIndex a, StringIndex b) const {
    if (a == 0 || a == b) return b;
    return b != 0 && (*this)[b] < (*this)[a] ? b : a;
  }

  [[nodiscard]] StringIndex size() const { return pool_.size(); }

 private:
  support::Interner<char> pool_;
  std::span<const std::string> input_;
  std::vector<StringIndex> imported_;
};

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_STRING_POOL_H_
