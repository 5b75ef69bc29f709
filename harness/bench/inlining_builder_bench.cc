#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <vector>

#include "harness/bench/bench.h"
#include "harness/formats/profile_files.h"
#include "harness/process/scratch.h"
#include "harness/runtime/install.h"
#include "plumbline/inlining.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::bench {
namespace {

namespace subject = targets::inlining;
using subject::Input;
using Stacks = std::vector<oracle::inlining::Stack>;
using Counts = std::map<std::vector<uint64_t>, uint64_t>;

std::string LargeProfilePath() {
  return harness::DataRoot() + "/corpus/inlining/vectors/large_cpu.json";
}

Input LargeProfile() {
  return subject::ReadInput(LoadJson(LargeProfilePath()));
}

double FramesIn(const Stacks& stacks) {
  size_t frames = 0;
  for (const auto& stack : stacks) frames += stack.pcs.size();
  return static_cast<double>(frames);
}

void AddAll(inlining::Builder& builder, const Stacks& stacks) {
  for (const auto& stack : stacks) {
    if (builder.Add(stack.pcs, stack.count))
      throw Mismatch("a stack was refused");
  }
}

Counts CountsByAddresses(const inlining::Profile& profile) {
  Counts counts;
  for (const inlining::Sample& sample : profile.samples) {
    const auto address = [&](size_t i) { return profile.locations[i].address; };
    counts[Map(sample.locations, address)] += sample.count;
  }
  return counts;
}

// Go's side only groups the PCs. Ours also finds the sample and adds to it.
void AgainstGo(const Measure& measure) {
  const harness::ScratchFolder scratch;
  const std::string recorder = BuildRecorder(scratch.path());
  const auto run_go = [&] {
    return ParseJson(OutputOf({recorder, "bench", LargeProfilePath()}), "Go");
  };

  Input input = LargeProfile();
  subject::TableSymbolizer symbolizer(input.symbols);
  inlining::Builder builder(symbolizer);
  AddAll(builder, input.stacks);
  const JsonView answer = run_go();
  Counts theirs;
  size_t index = 0;
  for (const JsonView& stack : answer["addresses"].Items())
    theirs[stack.Integers<uint64_t>()] += input.stacks.at(index++).count;
  if (theirs != CountsByAddresses(builder.Build())) {
    throw Mismatch("Go's builder made other Locations");
  }

  // Both sides take the stacks in a new order on each pass.
  const double frames = FramesIn(input.stacks);
  std::minstd_rand random;
  const auto ours = [&] {
    std::shuffle(input.stacks.begin(), input.stacks.end(), random);
    return Timed(frames, [&] { AddAll(builder, input.stacks); });
  };
  const auto peer = [&] {
    const JsonView view = run_go();
    return Cost{view["seconds"].Real(), frames * view["passes"].Integer<int>()};
  };
  measure({"Re-compression, warm",
           "frame",
           {"Builder::Add", ours},
           {"Go 1.26's builder", peer},
           4});
}

// From an empty builder to the finished profile.
Side Cold(const std::string& name, const Input& input) {
  return {name, [&input] {
            subject::TableSymbolizer symbolizer(input.symbols);
            const double before = HeapInUse();
            inlining::Builder builder(symbolizer);
            inlining::Profile profile;
            Cost cost = Timed(FramesIn(input.stacks), [&] {
              AddAll(builder, input.stacks);
              profile = builder.Build();
            });
            cost.bytes = HeapInUse() - before;
            return cost;
          }};
}

// The program, loaded `copies` times, with each PC moved by `move`.
template <typename Move>
Input Copied(const Input& input, uint64_t copies, Move move) {
  Input all;
  for (uint64_t copy = 0; copy < copies; ++copy) {
    for (auto [pc, symbol] : input.symbols) {
      symbol.line.function += Format("#{}", copy);
      if (symbol.parent) symbol.parent = move(*symbol.parent, copy);
      all.symbols[move(pc, copy)] = symbol;
    }
    for (oracle::inlining::Stack stack : input.stacks) {
      for (uint64_t& pc : stack.pcs) pc = move(pc, copy);
      all.stacks.push_back(stack);
    }
  }
  if (subject::CompressWithOurs(all.symbols, all.stacks) !=
      oracle::inlining::Compress(all.symbols, all.stacks)) {
    throw Mismatch("the model made another profile");
  }
  return all;
}

void Growth(const Measure& measure) {
  const Input real = LargeProfile();
  const auto apart = [](uint64_t pc, uint64_t copy) {
    return pc + (copy << 24);
  };
  const auto usual = Copied(real, 1, apart);
  const auto large = Copied(real, 10, apart);
  measure({"Stack set, 10 times the size", "frame", Cold("10 times", large),
           Cold("the usual size", usual), 0.5, 0.5});

  // Each would be one chain in a table that hashed PCs in a common way: by
  // their low bits, modulo libstdc++'s bucket count for this many, or by the
  // high bits of their product with the golden ratio.
  constexpr uint64_t kBuckets = 42043;
  constexpr uint64_t kInverseOfGolden = 0xf1de83e19937733d;
  for (const auto& [shape, factor] :
       {std::pair("equal low bits", uint64_t{1} << 32),
        std::pair("one prime's multiples", kBuckets),
        std::pair("against Fibonacci hashing", kInverseOfGolden)}) {
    const auto hostile =
        Copied(real, 10, [&, by = factor](uint64_t pc, uint64_t copy) {
          return apart(pc, copy) * by;
        });
    measure({Format("Colliding PCs: {}", shape), "frame",
             Cold("colliding", hostile), Cold("real PCs", large), 0.5});
  }
}

// The recorded stacks, each under 3 or 30 roots so that none repeats.
void Compress(const Measure& measure) {
  const harness::ScratchFolder scratch;
  const Input real = LargeProfile();
  for (const char* output : {"--json", "-o-"}) {
    measure(CommandRow(Format("compress {}", output), [&](size_t scale) {
      Input all = {real.symbols};
      for (uint64_t root = 1; root <= 3 * scale; ++root) {
        for (const auto& stack : real.stacks)
          all.stacks.emplace_back(stack).pcs.push_back(root);
      }
      const std::string text = subject::ToJson(all).dump();
      return Job{
          {"compress", scratch.Write(std::to_string(scale), text), output},
          text.size()};
    }));
  }
}

// It times only JSON.parse, and sums the leaves' PCs for each label.
constexpr const char* kParseInNode = R"(
const text = fs.readFileSync(process.argv[1], "utf8"), start = performance.now();
const {samples} = JSON.parse(text), seconds = (performance.now() - start) / 1000;
const sums = Array(8).fill(0);
for (const each of samples) sums[each.labels.shard_id - 1] += Number(each.stack[0]);
console.log(JSON.stringify({seconds, sums})))";

// Stacks that the recorder took of itself. Each is the 4 innermost frames of
// one on 4 from the middle of another, which makes some 200,000 samples.
void CompressWithBinary(const Measure& measure) {
  const harness::ScratchFolder scratch;
  const std::string recorder = BuildRecorder(scratch.path(), /*stripped=*/true);
  OutputOf({recorder, "record", "-time", "3s", scratch.path()});
  Stacks real;
  for (const std::string& path : ListFiles(scratch.path(), ".json"))
    Append(real, subject::ReadInput(LoadJson(path)).stacks);
  std::erase_if(real, [](const auto& each) { return each.pcs.size() < 8; });
  std::minstd_rand random;
  const auto four = [&](bool from_middle) {
    const std::vector<uint64_t>& pcs = real[random() % real.size()].pcs;
    const uint64_t* at = &pcs[from_middle ? pcs.size() / 2 : 0];
    return Format(R"("{:#x}","{:#x}","{:#x}","{:#x}")", at[0], at[1], at[2],
                  at[3]);
  };
  const auto job = [&](size_t scale) {
    std::string text = R"({"samples":[)";
    for (size_t i = 0; i < 100'000 * scale; ++i) {
      text += Format(R"({{"stack":[{},{}],"labels":{{"shard_id":{}}}}},)",
                     four(false), four(true), 1 + random() % 8);
    }
    text.replace(text.size() - 1, 1, "]}");
    return Job{{"compress", scratch.Write(std::to_string(scale), text),
                "--binary", recorder, "-o-"},
               text.size()};
  };
  measure(CommandRow("compress --binary", job));

  const std::string stacks = scratch.path() + "/10";
  const std::string output = scratch.path() + "/profile";
  const Side ours =
      Process("plumbline compress", {PlumblineCommand(), "compress", stacks,
                                     "--binary", recorder, "-o", output});
  ours.run_batch();
  std::vector<uint64_t> sums(8);
  const pprof::Profile profile = harness::LoadProfile(output);
  for (const auto& [stack, labels, values] : profile.samples) {
    sums.at(labels.at(0).number - 1) +=
        values.at(0) * (profile.locations[stack.at(0)].address + 1);
  }
  const auto peer = [&] {
    const JsonView reply =
        ParseJson(OutputOf({Runtime("nodejs-20") + "/bin/node", "-e",
                            kParseInNode, stacks}),
                  "Node");
    if (reply["sums"].Integers<uint64_t>() != sums)
      throw Mismatch("Node has other leaves or labels");
    return Cost{reply["seconds"].Real()};
  };
  measure({"compress --binary, a million stacks",
           "file",
           ours,
           {"Node 20's JSON.parse", peer},
           1.5});
}

const Registered<Benchmark> kWithBinary({"commands/compress-binary",
                                         {"go-1.26", "nodejs-20"},
                                         CompressWithBinary});
const Registered<Benchmark> kCompress({"commands/compress-listed",
                                       {},
                                       Compress});
const Registered<Benchmark> kAgainstGo({"inlining/warm",
                                        {"go-1.26"},
                                        AgainstGo});
const Registered<Benchmark> kGrowth({"inlining/growth", {}, Growth});

}  // namespace
}  // namespace plumbline::bench
