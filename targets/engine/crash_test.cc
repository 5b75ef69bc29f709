#include "targets/engine/crash.h"

#include <gtest/gtest.h>

#include <csignal>

#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/planted.h"

namespace plumbline::targets {
namespace {

constexpr const char* kOverflow =
    "/src/a.cc:7:3: runtime error: signed integer overflow: 2147483647 + 9";

TEST(ReadCrash, NamesCausesWithNothingFromTheInput) {
  for (const auto& [errors, cause] :
       std::vector<std::pair<std::string, std::string>>{
           {kOverflow, "signed integer overflow at a.cc:7"},
           {"==1==ERROR: AddressSanitizer: heap-buffer-overflow on address "
            "0x60\nREAD of size 1\n    #0 0x1 in __asan_memcpy (x+0x2)\n"
            "    #1 0x2 in (anonymous namespace)::Read(int) a.cc:3\n",
            "heap-buffer-overflow in Read"},
           {"thread '<unnamed>' (12) panicked at src/lib.rs:18:21:\noverflow",
            "panic at lib.rs:18"},
           {"panic: runtime error: index out of range [5] with length 3",
            "panic: runtime error: index out of range"},
           {"a: a.c:3: f: Assertion `n' failed.", "assertion `n' failed."},
           {"log\nPLUMBLINE FINDING: wrong line\n  got 3", "wrong line"},
           {"who knows", ""},
           {"Assertion checks are on", ""},
           {"log: runtime error: none so far", ""}}) {
    EXPECT_EQ(ReadCrash(errors).value_or(Crash{}).cause, cause) << errors;
  }
}

// Its planted bugs are named after how they end.
class Ending : public Case {
 public:
  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    if (planted == "finding") return Finding{"wrong"};
    if (planted == "report") PrintNote(kOverflow);
    if (planted == "abort") std::abort();
    if (planted == "kill") std::raise(SIGKILL);
    if (planted != "pass") std::_Exit(1);
    return std::nullopt;
  }
  [[nodiscard]] std::string Describe() const override { return ""; }
  [[nodiscard]] Json ToRegression() const override { return {}; }
};

TEST(PlantedBugs, OnlyACheckOrANeededSanitizerCatchesOne) {
  const Target target{"", [](ByteView) { return std::make_unique<Ending>(); }};
  for (const std::string end :
       {"finding", "report", "abort", "kill", "exit", "pass"}) {
    for (const bool needs_sanitizer : {false, true}) {
      EXPECT_EQ(!CheckSeedsCatch({end, "", "", needs_sanitizer}, target,
                                 {"/dev/null"}),
                end == "finding" || (end == "report" && needs_sanitizer))
          << end;
    }
  }
}

}  // namespace
}  // namespace plumbline::targets
