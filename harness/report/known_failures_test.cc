#include "harness/report/known_failures.h"

#include <gmock/gmock.h>

#include <random>

#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

KnownFailures Parse(const std::string& text) {
  return {text, "known",
          [](std::string_view name) { return std::string(name); }};
}

std::string Id(unsigned number) { return Format("{:012x}", number); }

// Of forty questions, some are answered wrongly. Most share a cause.
Findings RandomRun(unsigned seed) {
  std::mt19937 random(seed);
  Findings run = {.sought = [](const KnownFailure&) { return true; }};
  for (unsigned question = 0; question < 40; ++question) {
    run.asked.insert(Id(question));
    if (random() % 2 == 0) continue;
    run.failures.push_back(
        {.variant = question < 20 ? "3.9" : "3.12",
         .cause = random() % 4 == 0 ? "missing_line" : "wrong_line",
         .question = Id(question),
         .reply = Id(static_cast<unsigned>(random() % 3))});
  }
  return run;
}

bool Passes(const KnownFailures& known, const Findings& run) {
  Report report;
  const std::vector<Fate> fates = known.Match(run, report);
  return report.unexpected_passes.empty() && !report.undecided &&
         testing::Value(fates, Each(Fate::kKnown));
}

TEST(KnownFailures, AFileAcceptsJustTheRunThatWroteIt) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Findings run = RandomRun(seed);
    const std::string text = KnownFailures().Rewritten(run);
    const KnownFailures known = Parse(text);
    EXPECT_TRUE(Passes(known, run));
    EXPECT_EQ(known.Rewritten(run), text);
    std::set<std::string> right = run.asked;
    for (size_t i = 0; i < run.failures.size(); ++i) {
      right.erase(run.failures[i].question);
      Findings changed = run;
      changed.failures[i].reply = Id(7);
      EXPECT_FALSE(Passes(known, changed));
      changed.failures.erase(changed.failures.begin() + static_cast<int>(i));
      EXPECT_FALSE(Passes(known, changed));
    }
    for (const std::string& question : right) {
      Findings worse = run;
      worse.failures.push_back(run.failures[0]);
      worse.failures.back().question = question;
      EXPECT_FALSE(Passes(known, worse));
    }
  }
}

TEST(KnownFailures, BeyondTheSuiteOnlyAListedCauseIsSkipped) {
  Findings run = RandomRun(1);
  run.failures = {
      {"3.9", "wrong_line"}, {"3.12", "wrong_line"}, {"3.9", "hang"}};
  Report report;
  EXPECT_THAT(
      Parse("3.9 wrong_line ff=01\n").Match(run, report),
      ElementsAre(Fate::kListed, Fate::kNewQuestion, Fate::kNewQuestion));
  EXPECT_THAT(report.unexpected_passes, IsEmpty());
}

TEST(KnownFailures, AnOlderCountDecidesNothing) {
  for (const char* count : {"", " 99", " fixed=99"}) {
    Findings run = RandomRun(1);
    run.failures = {{"3.9", "wrong_line", "", Id(1), Id(1)}};
    Report report;
    EXPECT_THAT(Parse(Format("3.9 wrong_line{}\n", count)).Match(run, report),
                Each(Fate::kUndecided));
    EXPECT_TRUE(report.undecided);
  }
}

TEST(KnownFailures, RewritingKeepsCommentsAndWhatWasNotAsked) {
  Findings run = RandomRun(1);
  run.failures.clear();
  EXPECT_EQ(Parse("# Ours.\n3.9 wrong_line " + Id(1) +
                  "=01  # Issue 7.\n2.7 wrong_line ff=01\n")
                .Rewritten(run),
            "version 3\n# Ours.\n# Issue 7.\n2.7 wrong_line ff=01\n");
}

// A profile in which that share of the samples has the cause "wrong_line".
Report Sampled(Fraction share, bool fails = true) {
  Report report = {.rows = {{"c", VersionRow::kRan, 5000}}};
  report.Group({.id = "wrong_line", .warning = !fails}).Count("c", share.part);
  report.samples_with = [share](const std::string&) { return share; };
  return report;
}

int StatusWith(const std::string& file, Report report) {
  Parse(file).MarkKnown(FindingsOf(report), report);
  return report.Count().ExitStatus();
}

TEST(KnownFailures, AShareMayGrowOnlyWithinItsMargin) {
  const std::string file =
      KnownFailures().Rewritten(FindingsOf(Sampled({100, 1000})));
  EXPECT_EQ(file, "version 3\nc wrong_line 100/1000\n");
  EXPECT_EQ(StatusWith(file, Sampled({420, 3000})), 0);
  EXPECT_EQ(StatusWith(file, Sampled({30, 1000})), 0);
  EXPECT_EQ(StatusWith(file, Sampled({200, 1000})), 1);
  // The same growth, in too few samples to tell.
  EXPECT_EQ(StatusWith(file, Sampled({10, 50})), 0);
  EXPECT_EQ(StatusWith("c wrong_line 10000/100000\n", Sampled({560, 4000})), 0);
  EXPECT_EQ(StatusWith("version 1\nc wrong_line\n", Sampled({900, 1000})), 0);
  EXPECT_EQ(Parse("c wrong_line 100/1000  # Ours.\n")
                .Rewritten(FindingsOf(Sampled({200, 1000}))),
            "version 3\nc wrong_line 200/1000  # Ours.\n");
}

TEST(KnownFailures, AShareIsGoneOnlyIfEnoughWasSampledToMissIt) {
  const std::string file = "version 3\nc wrong_line 30/1000\n";
  for (const Fraction skipped : {Fraction{0, 0}, {0, 20}, {19, 1000}}) {
    EXPECT_EQ(StatusWith(file, Sampled(skipped, false)), 0);
    EXPECT_EQ(Parse(file).Rewritten(FindingsOf(Sampled(skipped, false))), file);
  }
  EXPECT_EQ(StatusWith(file, Sampled({0, 1000}, false)), 1);
  EXPECT_EQ(StatusWith("c wrong_line\n", Sampled({0, 1000}, false)), 1);
  EXPECT_EQ(StatusWith("c wrong_line\n", Sampled({0, 0}, false)), 0);
}

TEST(KnownFailures, RewritingLeavesEachLineThatHoldsAsItIs) {
  const std::string file =
      "version 3\n3.9 a 01=0a  # One.\n# Two.\n3.9 a 02=0b\n";
  const Findings findings = {.failures = {{"3.9", "a", "a", "01", "0a"},
                                          {"3.9", "a", "a", "02", "0b"},
                                          {"3.9", "a", "a", "03", "0c"}},
                             .asked = {"01", "02", "03"}};
  EXPECT_EQ(Parse(file).Rewritten(findings), file + "3.9 a 03=0c\n");
}

TEST(KnownFailures, ABadLineIsNamed) {
  for (const char* line :
       {"3.9", "3.9 wrong_line zz=01", "3.9 wrong_line 1 2", "c wrong_line 3/2",
        "c wrong_line 1/", "c wrong_line 0/0"}) {
    EXPECT_THAT([&] { Parse(Format("\n{}\n", line)); },
                testing::ThrowsMessage<InputError>(HasSubstr("known, line 2")));
  }
}

}  // namespace
}  // namespace plumbline::harness
