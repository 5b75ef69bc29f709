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
  /// Set if the id names a symptom that any new bug might share. A known
  /// failure of it is then listed with its count, and more is a new failure.
  bool catch_all = false;
  bool breakdown = false;  ///< Set if there was no answer to judge.
  std::string voided_by;   ///< A cause beside which `option` would hide a bug.
  std::string former_id;   ///< What release 0.1.0 may have listed it as.
};

/// One labelled part of an example. The text may have several lines.
struct Fact {
  std::string key;  ///< One word: the label, and the JSON key.
  std::string text;
};

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_CAUSE_H_
