// A walker may refuse a state of a stepped program, but not so many that it is
// never judged.
#ifndef HARNESS_REPORT_REFUSALS_H_
#define HARNESS_REPORT_REFUSALS_H_

#include "harness/report/report.h"

namespace plumbline::harness {

struct Refusals {
  void Add(uint64_t count, bool are_refused) {
    states += count;
    refused += are_refused ? count : 0;
  }

  [[nodiscard]] bool TooMany() const { return 3 * refused > states; }

  [[nodiscard]] std::string Text() const {
    return Format("{} of {} stepped states refused{}", WithCommas(refused),
                  WithCommas(states),
                  TooMany() ? ", which is over a third" : "");
  }

  void NoteIn(VersionRow& row) const {
    if (refused == 0 || row.state == VersionRow::kUnsupported) return;
    row.note += (row.note.empty() ? "" : ", ") + Text();
    if (TooMany()) row.state = VersionRow::kCouldNotRun;
  }

  uint64_t states = 0;
  uint64_t refused = 0;
};

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_REFUSALS_H_
