// What a report says about failures that have one cause.
#ifndef TARGETS_ENGINE_CAUSE_H_
#define TARGETS_ENGINE_CAUSE_H_

#include <string>

namespace plumbline::targets {

struct Cause {
  std::string id;  ///< One stable word: known-failures files hold it.
  std::string summary;
  std::string option;  ///< An option that would accept these answers, if any.
  bool warning = false;
  bool breakdown = false;  ///< Set if there was no answer to judge.
  /// Set if a known failure of it, which no question pins, is listed with its
  /// count, as any new bug might share its id.
  bool catch_all = false;
};

/// One labelled part of an example. The text may have several lines.
struct Fact {
  std::string key;  ///< One word: the label, and the JSON key.
  std::string text;
};

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_CAUSE_H_
