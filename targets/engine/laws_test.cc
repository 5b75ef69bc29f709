#include "targets/engine/laws.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <vector>

namespace plumbline::targets {
namespace {

// The laws that run, where 0 to 2 are the usual ones and 3 is the rare one.
std::vector<size_t> LawsRun(Laws laws, size_t failing = SIZE_MAX) {
  std::vector<size_t> run;
  const auto law = [&](size_t i) -> Verdict {
    run.push_back(i);
    return i == failing ? Verdict(Finding{}) : std::nullopt;
  };
  const Verdict finding = laws.Either([&] { return laws.OneOf(3, law); }, 4,
                                      [&] { return law(3); });
  EXPECT_EQ(finding.has_value(), run.back() == failing);
  return run;
}

TEST(Laws, AllRunUntilOneFails) {
  EXPECT_EQ(LawsRun({}), (std::vector<size_t>{0, 1, 2, 3}));
  EXPECT_EQ(LawsRun({}, 1), (std::vector<size_t>{0, 1}));
  EXPECT_EQ(LawsRun({}, 3), (std::vector<size_t>{0, 1, 2, 3}));
  EXPECT_TRUE(Laws().OneIn(1000));
}

TEST(Laws, ACauseThatIsPassedOverHidesNoOther) {
  setenv(kPassOverVariable, "old", 1);
  ReadCausesToPassOver();
  Laws laws;
  const auto old = [](auto...) { return Verdict(Finding{"old"}); };
  const Verdict finding =
      laws.Either([&] { return laws.OneOf(2, old); }, 2,
                  [&] {
                    return laws.OneOf(2, [](size_t i) {
                      return Verdict(Finding{i == 0 ? "old" : "new"});
                    });
                  });
  EXPECT_EQ(finding.value_or(Finding{}).cause, "new");
}

TEST(Laws, AnyOneEndOrTheSizeReachesEveryLaw) {
  for (const int varied : {0, 1, 2}) {
    std::map<std::vector<size_t>, int> inputs;
    for (size_t value = 0; value < 256; ++value) {
      Bytes input(varied == 0 ? value : 9);
      if (varied == 1) input.front() = static_cast<uint8_t>(value);
      if (varied == 2) input.back() = static_cast<uint8_t>(value);
      ++inputs[LawsRun(Laws(input), 2)];
    }
    // Each has a share of a quarter.
    for (size_t law = 0; law < 4; ++law) EXPECT_NEAR(inputs[{law}], 64, 24);
  }
}

}  // namespace
}  // namespace plumbline::targets
