#include <cstdint>
#include <string>
#include <vector>

#include "harness/bench/bench.h"
#include "harness/formats/profile_files.h"
#include "harness/process/scratch.h"
#include "harness/runtime/install.h"
#include "plumbline/pprof.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::bench {
namespace {

using Words = std::vector<std::string>;

constexpr size_t kProfiles = 200;

void Require(const std::optional<pprof::Error>& error) {
  if (error) throw Mismatch(error->message);
}

pprof::Profile RealHeapProfile() {
  return harness::LoadProfile(harness::DataRoot() +
                              "/corpus/pprof/profiles/go126_heap.pb.gz");
}

// Profiles of the recorder's workload, one for each second of it. They take
// minutes to record, so they are kept in the build tree.
Words RealProfiles(const std::string& kind) {
  const std::string folder =
      DirectoryName(DirectoryName(PlumblineCommand())) + "/bench-profiles";
  Words paths;
  for (size_t i = 0; i < kProfiles; ++i) {
    paths.push_back(Format("{}/{}-{:03}.pb.gz", folder, kind, i));
  }
  if (!Exists(Format("{}/heap-{:03}.pb.gz", folder, kProfiles - 1))) {
    PrintNote(Format("Recording profiles for {} seconds, once", kProfiles));
    MakeDirectories(folder);
    OutputOf({BuildRecorder(folder), "workload", "-count",
              std::to_string(kProfiles), folder});
  }
  return paths;
}

Words Joined(Words first, const Words& rest) {
  Append(first, rest);
  return first;
}

// pprof drops the mappings that no sample uses, and we keep them.
pprof::Profile WithoutMappings(const std::string& path) {
  pprof::Profile profile = harness::LoadProfile(path);
  profile.mappings.clear();
  for (pprof::Location& location : profile.locations) location.mapping.reset();
  Require(Normalize(profile));
  return profile;
}

void AgainstPprof(const Measure& measure) {
  const harness::ScratchFolder scratch;
  const std::string our_file = scratch.path() + "/ours";
  const std::string their_file = scratch.path() + "/theirs";
  // pprof itself, so that the go command's start-up is not counted against it.
  const std::string pprof(
      Trim(OutputOf({"env", "-u", "GOROOT", "CGO_ENABLED=0",
                     Runtime("go-1.26") + "/bin/go", "tool", "-n", "pprof"})));
  for (const char* kind : {"cpu", "heap"}) {
    const Words inputs = RealProfiles(kind);
    const Words ours =
        Joined({PlumblineCommand(), "merge", "-o", our_file}, inputs);
    const Words theirs = Joined(
        {pprof, "-proto", "-symbolize=none", "-output=" + their_file}, inputs);
    OutputOf(ours);
    OutputOf(theirs);
    if (WithoutMappings(our_file) != WithoutMappings(their_file)) {
      throw Mismatch(Format("pprof has another sum of the {} profiles", kind));
    }
    measure({Format("Merge of {} {} profiles", kProfiles, kind), "process",
             Process("plumbline merge", ours),
             Process("go tool pprof -proto", theirs), 4, 2});
  }
}

// `copies` of a real profile that share no Location. Their addresses are
// multiplied by `factor`.
struct Workload {
  Workload(uint64_t copies, uint64_t factor) {
    const pprof::Profile real = RealHeapProfile();
    pprof::Profile alone = real;
    Require(Normalize(alone));
    samples = copies * alone.samples.size();
    for (uint64_t copy = 0; copy < copies; ++copy) {
      pprof::Profile moved = real;
      for (pprof::Location& location : moved.locations) {
        location.address = (location.address + (copy << 24)) * factor;
      }
      for (const auto& each : moved.samples)
        references += each.locations.size();
      Require(Write(moved, files.emplace_back()));
    }
  }

  // Reads, merges and writes.
  [[nodiscard]] Cost Run() const {
    const double before = HeapInUse();
    pprof::Merger merger;
    pprof::Profile profile;
    std::string bytes;
    Cost cost = Timed(static_cast<double>(references), [&] {
      for (const std::string& file : files) {
        Require(Read(file, profile));
        Require(merger.Add(profile));
      }
      Require(merger.Build(profile));
      Require(Write(profile, bytes));
    });
    if (profile.samples.size() != samples) {
      throw Mismatch("the merge has not every sample of every copy");
    }
    cost.bytes = HeapInUse() - before;
    return cost;
  }

  [[nodiscard]] Side AsSide(const std::string& name) const {
    return {name, [this] { return Run(); }};
  }

  Words files;
  size_t references = 0;
  size_t samples = 0;
};

void Growth(const Measure& measure) {
  const Workload usual(20, 1);
  const Workload large(200, 1);
  measure({"Merge, 10 times the result", "frame", large.AsSide("10 times"),
           usual.AsSide("the usual size"), 0.5, 0.5});
  const Workload colliding(200, uint64_t{1} << 32);
  measure({"Merge, addresses with equal low bits", "frame",
           colliding.AsSide("colliding"), large.AsSide("real addresses"), 0.5});

  // Per process, ten times the inputs may take ten times as long, but no more
  // memory.
  const harness::ScratchFolder scratch;
  const std::string file = scratch.Write("in", usual.files.front());
  const auto merge = [&](size_t inputs) {
    return Process(Format("{} inputs", inputs),
                   Joined({PlumblineCommand(), "merge", "-o", file + ".sum"},
                          Words(inputs, file)));
  };
  measure({"Merge, 10 times the inputs for one result", "process", merge(1000),
           merge(100), 0.08, 0.9});
}

// One file of 100 or 1,000 copies of a real profile, none of whose Locations or
// samples a merge can join.
void Commands(const Measure& measure) {
  const harness::ScratchFolder scratch;
  const pprof::Profile real = RealHeapProfile();
  const auto write = [&](size_t scale) {
    pprof::Profile all = real;
    for (uint64_t copy = 1; copy < 100 * scale; ++copy) {
      const auto first = static_cast<pprof::Index>(all.locations.size());
      for (const pprof::Location& location : real.locations) {
        all.locations.emplace_back(location).address += copy << 24;
      }
      for (const pprof::Sample& sample : real.samples) {
        for (auto& index : all.samples.emplace_back(sample).locations)
          index += first;
      }
    }
    std::string bytes;
    Require(Write(all, bytes, pprof::Compression::kNone));
    return Job{{scratch.Write(std::to_string(scale), bytes)}, bytes.size()};
  };
  for (const Words& command :
       {Words{"merge", "-o", "-"}, Words{"audit", "--json"}}) {
    measure(CommandRow(command.front(), [&](size_t scale) {
      const Job file = write(scale);
      return Job{Joined(command, file.words), file.input_size};
    }));
  }
}

const Registered<Benchmark> kCommands({"commands/pprof", {}, Commands});
const Registered<Benchmark> kAgainstPprof({"pprof/merge",
                                           {"go-1.26"},
                                           AgainstPprof});
const Registered<Benchmark> kGrowth({"pprof/growth", {}, Growth});

}  // namespace
}  // namespace plumbline::bench
