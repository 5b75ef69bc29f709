#include "targets/pprof/suite.h"

namespace plumbline::targets::pprof {
namespace {

using ours::Profile;

enum Text : ours::StringIndex {
  kSamplesText = 1,
  kCountText,
  kAppText,
  kIdText,
  kInnerText,
  kOuterText,
  kSourceText,
  kKeyText,
  kOtherText
};

Profile Ordinary() {
  return {.strings = {"", "samples", "count", "/bin/app", "ab12", "inner",
                      "outer", "app.c", "size", "other"},
          .sample_types = {{kSamplesText, kCountText}},
          .mappings = {{0x400000, 0x500000, 0, kAppText, kIdText}},
          .functions = {{kInnerText, kInnerText, kSourceText, 1},
                        {kOuterText, kOuterText, kSourceText, 10}},
          .locations = {{0, 0x401000, false, {{0, 2, 3}, {1, 12, 5}}}},
          .samples = {{{0}, {{kKeyText, 0, 8, kCountText}}, {1}}},
          .period_type = {kSamplesText, kCountText},
          .period = 10,
          .time_nanos = 1000,
          .duration_nanos = 20};
}

constexpr void (*kChanges[])(Profile&) = {
    [](Profile&) {}, [](Profile& p) { p.mappings[0].build_id = kOtherText; },
    [](Profile& p) { p.mappings[0].file = kOtherText; },
    [](Profile& p) { p.mappings[0].offset = 0x1000; },
    [](Profile& p) {
      p.mappings[0].start += 0x200000, p.mappings[0].limit += 0x200000,
          p.locations[0].address += 0x200000;
    },
    [](Profile& p) { p.functions[0].name = kOtherText; },
    [](Profile& p) { p.functions[0].system_name = kOtherText; },
    [](Profile& p) { p.functions[0].file = kOtherText; },
    [](Profile& p) { ++p.functions[0].start_line; },
    [](Profile& p) { ++p.locations[0].address; },
    [](Profile& p) { p.locations[0].is_folded = true; },
    [](Profile& p) { ++p.locations[0].lines[0].line; },
    [](Profile& p) { ++p.locations[0].lines[0].column; },
    [](Profile& p) { ++p.locations[0].lines[1].line; },
    [](Profile& p) { ++p.locations[0].lines[1].column; },
    [](Profile& p) { p.samples[0].labels[0].key = kOtherText; },
    [](Profile& p) { p.samples[0].labels[0].unit = kOtherText; },
    [](Profile& p) { ++p.samples[0].labels[0].number; },
    [](Profile& p) {
      p.samples[0].labels[0] = {kKeyText, kOtherText};
    },
    [](Profile& p) { p.samples[0].locations.push_back(0); },
    [](Profile& p) { p.period = 30; }, [](Profile& p) { p.time_nanos = 2000; },
    [](Profile& p) { p.time_nanos = 0; }, [](Profile& p) { p.samples.clear(); },
    // Real sizes.
    [](Profile& p) { p.samples[0].values[0] = 5'000'000'000'001; },
    [](Profile& p) { p.samples[0].labels[0].number += int64_t{1} << 32; },
    [](Profile& p) { p.samples[0].locations.resize(600); },
    [](Profile& p) {
      p.locations[0].lines.resize(70, {1, 70'000, 300});
    },
    [](Profile& p) {
      for (int i = 0; i < 60; ++i) {
        for (const Text text : {kInnerText, kSourceText})
          p.strings[text].insert(0, "example.com/module/");
      }
    }};

}  // namespace

std::vector<CasePtr> NearPairs() {
  std::vector<CasePtr> cases;
  for (const auto change : kChanges) {
    Profile changed = Ordinary();
    change(changed);
    std::vector<std::string> files(2);
    if (!Write(Ordinary(), files[0]) && !Write(changed, files[1]))
      cases.push_back(CaseOf({files}));
  }
  return cases;
}

}  // namespace plumbline::targets::pprof
