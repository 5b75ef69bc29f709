// A cause that kills a fuzzer cannot be passed over, and may take all its time.
// This notices that. It then has the fuzzer leave out, for most of the time,
// the kinds of input that die.
#ifndef HARNESS_FUZZ_STARVATION_H_
#define HARNESS_FUZZ_STARVATION_H_

#include <set>
#include <string>

namespace plumbline::harness {

class Starvation {
 public:
  /// `variant` is a Fuzzer::RestEntry.
  void NoteDeath(const std::string& variant, const std::string& cause);
  /// Adds to the fuzzer's time, and to the part of it that was wasted.
  void Spend(double seconds, double wasted);

  /// The variants to leave out for now.
  [[nodiscard]] std::set<std::string> Resting() const;
  /// The causes that starve it. Empty if it is not starved.
  [[nodiscard]] std::set<std::string> Causes() const;

 private:
  struct Time {
    double seconds = 0;
    double wasted = 0;

    [[nodiscard]] bool starved() const { return 2 * wasted > seconds; }
  };

  std::set<std::string> causes_;
  std::set<std::string> variants_;
  Time unrested_;
  Time spell_;  // Since the last decision.
  double spell_length_ = 1;
  double rest_left_ = 0;
};

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_STARVATION_H_
