#include "harness/fuzz/worker.h"

#include <gtest/gtest.h>

namespace plumbline::harness {
namespace {

TEST(EngineStats, ReadsAflsPlotByItsHeader) {
  for (const char* plot :
       {"# relative_time, total_execs, edges_found\n1, 9, 9\n2, 500, 400\n3, 7",
        "# relative_time, total_execs, edges_found, total_crashes, "
        "servers_count\n"
        "2, 500, 400, 9000, 0\n"}) {
    const WorkerStats stats = ReadAflStats("", "execs_done : 1\n", plot, 2);
    EXPECT_EQ(stats.executions, 500U);
    EXPECT_EQ(stats.coverage, 400U);
    EXPECT_FALSE(stats.stability);
  }
  EXPECT_EQ(
      ReadAflStats("", "edges_found : 3\n", "# edges_found\n", 2).coverage, 3U);
}

TEST(EngineStats, TellsTimeThatWentToDying) {
  const char* afl = "Exec timing : 70 to 1,139 us (average: 1,000 us)\n";
  EXPECT_EQ(
      ReadAflStats(afl, "run_time : 10\nexecs_done : 900\n", "", 10).wasted,
      10);
  EXPECT_EQ(
      ReadAflStats(afl, "run_time : 10\nexecs_done : 9000\n", "", 10).wasted,
      0);
  const char* early = "\n#900\tINITED cov: 3\nnumber_of_executed_units: 1000\n";
  const char* late = "\n#900\tINITED cov: 3\nnumber_of_executed_units: 90000\n";
  EXPECT_GT(ReadLibFuzzerStats(early, 10, true).wasted, 9);
  EXPECT_LT(ReadLibFuzzerStats(late, 10, true).wasted, 1);
  EXPECT_EQ(ReadLibFuzzerStats(early, 10, false).wasted, 0);
}

}  // namespace
}  // namespace plumbline::harness
