#include "harness/fuzz/starvation.h"

#include <algorithm>

namespace plumbline::harness {

void Starvation::NoteDeath(const std::string& variant,
                           const std::string& cause) {
  variants_.insert(variant);
  causes_.insert(cause);
}

void Starvation::Spend(double seconds, double wasted) {
  constexpr double kLongestSpell = 60;
  constexpr double kRestPerSpell = 4;
  if (rest_left_ > 0) {
    rest_left_ -= seconds;
    // A variant that died only by chance gets its time back.
    if (rest_left_ <= 0) variants_.clear();
    return;
  }
  for (Time* time : {&unrested_, &spell_}) {
    time->seconds += seconds;
    time->wasted += wasted;
  }
  if (spell_.seconds < spell_length_) return;
  if (spell_.starved() && !variants_.empty()) {
    rest_left_ = kRestPerSpell * std::max(spell_.seconds, spell_.wasted);
    // Each change restarts the engine, so they grow rarer.
    spell_length_ = std::min(2 * spell_length_, kLongestSpell);
  }
  spell_ = {};
}

std::set<std::string> Starvation::Resting() const {
  return rest_left_ > 0 ? variants_ : std::set<std::string>{};
}

std::set<std::string> Starvation::Causes() const {
  return unrested_.starved() ? causes_ : std::set<std::string>{};
}

}  // namespace plumbline::harness
