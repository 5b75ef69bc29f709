#include "targets/engine/subject.h"

#include <algorithm>
#include <utility>

#include "support/clock.h"

namespace plumbline::targets {

CasePtr Shrink(CasePtr input, const std::function<bool(const CasePtr&)>& fails,
               double seconds) {
  const double deadline = Now() + seconds;
  std::vector<Reduction> ways = input->Reductions();
  for (bool simpler = true; std::exchange(simpler, false);) {
    for (size_t way = 0; way < ways.size(); ++way) {
      // Ever shorter runs, each size from the back.
      for (size_t run = ways[way].parts; run > 0; run /= 2) {
        for (size_t end = ways[way].parts; end > 0;) {
          if (Now() > deadline) return input;
          const size_t first = end - std::min(run, end);
          CasePtr candidate = ways[way].without(first, end - first);
          if (candidate && fails(candidate)) {
            input = std::move(candidate);
            ways = input->Reductions();
            simpler = true;
          }
          end = std::min(first, ways[way].parts);
        }
      }
    }
  }
  return input;
}

}  // namespace plumbline::targets
