#include <gmock/gmock.h>

#include "harness/conform/conform.h"
#include "support/format.h"
#include "targets/unwind/suite.h"

namespace plumbline::harness {
namespace {

using targets::Question;
using testing::HasSubstr;

// One test, as a recording takes seconds. `ci/matrix unwind` has the rest.
TEST(Unwind, OursIsRightAtEachStateAndNoPlantedBugIs) {
  const targets::Subject& subject = SubjectWithSuite("unwind");
  std::vector<Question> all;
  try {
    all = subject.suite->recorded_here({"", 1, {"g++"}});
  } catch (const Unavailable& why) {
    GTEST_SKIP() << why.what();
  }
  std::map<std::string, const Question*> distinct;
  for (const Question& each : all) distinct[each.identity()] = &each;
  EXPECT_EQ(all.size() - 400, 2 * (distinct.size() - 400));

  const targets::Solver ours = subject.suite->solver({});
  std::set<std::string> excuses;
  std::vector<const Question*> shallow;  // The program's own frames.
  for (const auto& [identity, each] : distinct) {
    const std::string reply = ours(each->request);
    ASSERT_FALSE(each->judge(reply, {})) << identity << "\n" << reply;
    ASSERT_LT(Split(reply, " ").size(), 110U) << identity;
    excuses.insert(each->excuse);
    if (each->ordinary() && identity.starts_with("program"))
      shallow.push_back(each);
  }
  EXPECT_THAT(
      excuses,
      testing::Contains("the unwind table of program WrongOnPurpose is wrong"));

  const std::map<std::string, std::pair<const char*, const char*>> bugs = {
      {"rbx_forgotten", {"based on another register", ""}},
      {"cache_mixes_addresses", {"at the start of a row", ""}},
      {"row_before", {"at the start of a row", ""}},
      {"row_after", {"at a call that ends its row", ""}},
      {"cfa_not_restored", {"after a restored row", ""}},
      {"only_rsp_and_rbp", {"based on another register", ""}},
      {"no_red_zone", {"in the red zone", "--no-red-zone"}},
      {"stops_at_signal", {"at a signal frame", "--stops-at-signal-frames"}},
      {"frame_pointers_only", {"at a plain row", "--frame-pointers"}}};
  for (const targets::PlantedBug& bug : subject.planted) {
    const auto [symptom, option] = bugs.at(bug.name);
    const targets::Solver solve = subject.suite->solver({bug.name});
    const targets::Declared declared = {{option, ""}};
    std::string causes;
    size_t unaccepted = 0;
    for (const Question* each : shallow) {
      const std::string reply = solve(each->request);
      causes += each->judge(reply, {}).value_or(targets::Finding()).cause;
      unaccepted += !each->waived(declared) && each->judge(reply, declared);
    }
    EXPECT_THAT(causes, HasSubstr(symptom)) << bug.name;
    EXPECT_EQ(unaccepted == 0, *option != 0) << bug.name;
  }

  // Some seeds damage a state whose callers lie below its stack pointer.
  for (uint64_t seed = 2; seed < 20; ++seed)
    EXPECT_EQ(subject.suite->recorded_here({"", seed, {"g++"}, false}).size(),
              400U);

  const std::string right = ours(shallow[0]->request);
  const std::string frames = right.substr(0, right.size() - 3);
  const auto cause = [&](const std::string& reply) {
    return shallow[0]
        ->judge(reply, {})
        .value_or(targets::Finding{"none"})
        .cause;
  };
  EXPECT_EQ(cause(frames + "0x0 end"), "none");
  EXPECT_EQ(cause(frames + "0x10 end"), "frames past the root");
  EXPECT_EQ(cause(frames + "cut"), "whole stack called cut");
  EXPECT_EQ(cause("end"), "wrong leaf");
  EXPECT_EQ(cause("error"), "stack refused");
  EXPECT_NE(shallow[0]->MeaningOf("0x1 cut"), shallow[0]->MeaningOf("0x1 end"));
  EXPECT_THROW(cause(frames), InputError);
  EXPECT_THROW(cause("1234 end"), InputError);
}

}  // namespace
}  // namespace plumbline::harness
