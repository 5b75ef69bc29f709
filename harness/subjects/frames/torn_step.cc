// The frame walker against programs that call, yield and free code as fast as
// they can. With --full, this gives the figures of docs/frames.md.
#include "harness/check/step.h"
#include "harness/subjects/frames/busy_program.h"
#include "plumbline/frames_layout.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

// Two equal readings can still both be torn, but not often.
constexpr double kMostImpossiblePercent = 1;

double Percent(uint64_t part, uint64_t whole) {
  return whole == 0
             ? 0
             : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

CheckRow Sample(const std::vector<Python>& pythons, const std::string& workload,
                bool pause, uint64_t samples, Progress& progress) {
  CheckRow row{Format("{} samples", pause ? "paused" : "unpaused"),
               "busy.py " + workload, 0, "sample"};
  SampleCounts counts;
  try {
    for (const Python& python : pythons) {
      progress.Show(Format("{}: {} on {}", row.what, workload, python.Name()));
      counts += SampleBusyProgram(python, workload, pause, samples);
    }
  } catch (const InputError& error) {
    row.not_run = error.what();
    return row;
  }
  row.count = counts.taken;
  const double impossible = Percent(counts.impossible, counts.taken);
  row.note = Format(
      "{} of {}: {:.2f}% dropped; {} impossible ({:.3f}%), {} of them stale; "
      "{:.2f} reads a sample",
      row.what, workload, Percent(counts.dropped, counts.taken),
      counts.impossible, impossible, counts.stale,
      Percent(counts.system_calls, counts.taken) / 100);
  if (counts.dropped == counts.taken) {
    row.failures.emplace_back("every sample was dropped");
  }
  if (counts.stale > 0) row.failures.emplace_back("freed code was named");
  if (impossible > kMostImpossiblePercent) {
    row.failures.emplace_back("too many impossible stacks were called whole");
  }
  return row;
}

void CheckTornReads(CheckContext& context) {
  std::vector<Python> pythons = context.pythons;
  std::erase_if(pythons, [](const Python& python) {
    return frames::FindLayout(python.version, python.free_threaded) == nullptr;
  });
  if (pythons.empty()) {
    context.rows.push_back({.what = "unpaused samples",
                            .against = "busy.py",
                            .skipped = "no interpreter from 3.10 to 3.15"});
  } else if (!context.full) {
    context.rows.push_back(
        Sample({pythons.back()}, "churn", false, 10'000, context.progress));
  } else {
    for (const bool pause : {false, true}) {
      for (const char* workload :
           {"calls", "through_c", "generators", "churn"}) {
        context.rows.push_back(Sample(pythons, workload, pause,
                                      pause ? 2'000 : 100'000,
                                      context.progress));
      }
    }
  }
}

const Registered<CheckStep> kTornStep({"torn", 51, 0, CheckTornReads});

}  // namespace
}  // namespace plumbline::harness
