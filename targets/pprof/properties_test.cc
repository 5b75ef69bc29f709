#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "oracles/pprof/encode.h"
#include "oracles/pprof/generator.h"
#include "oracles/pprof/model.h"
#include "plumbline/pprof_builder.h"
#include "targets/engine/property.h"
#include "targets/pprof/ours.h"

namespace plumbline::targets::pprof {
namespace {

// RapidCheck's bytes are few and small at first, so each is spread into many.
std::vector<uint8_t> Spread(const std::vector<uint8_t>& seeds) {
  std::vector<uint8_t> bytes;
  uint64_t state = 0;
  for (size_t i = 0; i < seeds.size() && i < 40; ++i) {
    state = state * 257 + seeds[i];
    Append(bytes, oracle::Random(state).Bytes(model::kStepSize));
  }
  return bytes;
}

std::vector<std::string> ValidFiles(const std::vector<uint8_t>& seeds) {
  return model::GenerateFilesToMerge(oracle::Choices(Spread(seeds)));
}

RC_GTEST_PROP(PprofProperty, ReadsAndWritesAsTheModelDoes,
              (const std::vector<uint8_t>& seeds)) {
  const std::string file = model::GenerateFile(oracle::Choices(Spread(seeds)));
  RC_ASSERT(Said(CheckOurs({{file}})) == "ok");
}

RC_GTEST_PROP(PprofProperty, MergeObeysTheModelAndTheLaws,
              (const std::vector<uint8_t>& seeds)) {
  const std::vector<std::string> files = ValidFiles(seeds);
  for (const std::string& file : files) {
    RC_ASSERT(model::Decode(file, file.size()).faults.empty());
  }
  RC_ASSERT(Said(CheckOurs({files})) == "ok");
}

TEST(PprofProperty, ALenientMergeObeysTheModelAndTheLaws) {
  size_t sums = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Bytes bytes = oracle::Random(seed).Bytes(120);
    // Few choices of units, so that most can be converted.
    for (size_t i = 0; i < model::kMaxFiles * model::kStepSize; ++i) {
      if (i % model::kStepSize < 3) bytes[i] %= 6;
      if (i % model::kStepSize == 5) bytes[i] %= 128;
    }
    const Input input = {
        .files = model::GenerateFilesToMerge(oracle::Choices(bytes), true),
        .lenient = true};
    EXPECT_EQ(Said(CheckOurs(input)), "ok") << seed;
    sums += input.files.size() > 1 && Truth(input).Sum() ? 1 : 0;
  }
  EXPECT_GT(sums, 50U);
}

TEST(PprofProperty, UnlikePeriodsAndFiltersAreRefusedAsInTheModel) {
  std::array<int, 2> outcomes{};
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Bytes bytes = oracle::Random(seed).Bytes(12);
    Input input = {.files = {"", ""}, .lenient = seed % 2 == 0};
    for (size_t i = 0; i < 2; ++i) {
      const uint8_t* own = &bytes[4 + 4 * i];
      ASSERT_FALSE(
          ours::Write({.strings = {"", "samples", "count", "cpu", "ms"},
                       .sample_types = {{3, 4}, {1, bytes[0] % 3U}},
                       .period_type = {1 + bytes[1] % 2U * 2, 2},
                       .period = own[0] % 3,
                       .drop_frames = own[1] / 200U ^ bytes[2] % 2U,
                       .keep_frames = own[2] / 200U,
                       .default_sample_type = own[3] % 4U},
                      input.files[i]));
    }
    EXPECT_EQ(Said(CheckOurs(input)), "ok") << seed;
    const Truth truth(input);
    ++outcomes[Misleads(truth.Terms(), truth.Sum().value()) ? 1 : 0];
  }
  EXPECT_GT(std::min(outcomes[0], outcomes[1]), 50);
}

// The sizes are what `go tool pprof` converts each to.
TEST(PprofProperty, EachUnitHasItsSize) {
  const auto merge = [](const char* unit, int64_t value, const char* other,
                        size_t samples = 1) -> std::optional<int64_t> {
    ours::Profile profile = {.strings = {"", unit}, .sample_types = {{0, 1}}};
    profile.samples.assign(samples, {.values = {value}});
    ours::Profile sum;
    if (MergeLeniently(
            {profile, {.strings = {"", other}, .sample_types = {{0, 1}}}}, sum))
      return std::nullopt;
    return sum.samples.at(0).values.at(0);
  };
  const std::vector<std::pair<const char*, int64_t>> times = {
      {"Nanoseconds", 1}, {"us", 1000},         {"μs", 1000},
      {"ms", 1000000},    {"SECS", 1000000000}, {"hours", 3600000000000}};
  for (const auto& [unit, size] : times)
    EXPECT_EQ(merge(unit, 1, "ns"), size) << unit;
  int64_t size = 1;
  for (const char* unit : {"B", "kb", "megabytes", "gbyte", "TB", "pb"}) {
    EXPECT_EQ(merge(unit, 1, "bytes"), size) << unit;
    size *= 1024;
  }
  for (const char* unit : {"ss", "bs", "count", "ns nanosecond", ""}) {
    EXPECT_FALSE(merge(unit, 1, "ns") || merge(unit, 1, "b")) << unit;
  }
  // These would wrap 128 bits to 0.
  EXPECT_FALSE(merge("pb", int64_t{1} << 62, "b", 1 << 16));
}

// Bits 0 to 3 say that it has functions, files, lines and inlined frames.
int TrueFlags(const model::Profile& profile, size_t mapping) {
  int flags = 1;
  for (const model::Location& location : profile.locations) {
    if (location.mapping != mapping) continue;
    if (location.lines.empty()) return 0;
    if (location.lines.size() > 1) flags |= 8;
    for (const model::Line& line : location.lines) {
      flags |=
          (line.function.file.empty() ? 0 : 2) | (line.line == 0 ? 0 : 4 | 8);
    }
  }
  return flags;
}

// Turns a merged profile into a builder's result, and has that converted back.
Verdict CheckFromInlining(const model::Profile& source) {
  inlining::Profile stacks;
  model::Profile wanted = {.sample_types = {{"samples", "count"}},
                           .period_type = {"samples", "count"},
                           .period = 1};
  for (const model::Function& in : source.functions) {
    stacks.functions.push_back({in.name, in.file, in.start_line});
    wanted.functions.push_back({in.name, in.name, in.file, in.start_line});
  }
  for (const model::Location& in : source.locations) {
    if (stacks.locations.empty() ||
        stacks.locations.back().mapping != in.mapping) {
      wanted.mappings.emplace_back();
    }
    stacks.locations.push_back({in.mapping, in.address});
    wanted.locations.push_back({wanted.mappings.size(), in.address});
    for (const model::Line& line : in.lines) {
      const size_t function = std::find(source.functions.begin(),
                                        source.functions.end(), line.function) -
                              source.functions.begin();
      stacks.locations.back().lines.push_back({function, line.line});
      wanted.locations.back().lines.push_back(
          {wanted.functions[function], line.line});
    }
  }
  for (size_t i = 0; i < wanted.mappings.size(); ++i) {
    wanted.mappings[i].flags = TrueFlags(wanted, i + 1);
  }
  for (const model::Sample& in : source.samples) {
    const int64_t count = in.values.front() & INT64_MAX;
    stacks.samples.push_back({in.locations, static_cast<uint64_t>(count)});
    wanted.samples.push_back({in.locations, {}, {count}});
  }
  std::string file;
  EXPECT_FALSE(Write(ours::FromInlining(stacks), file));
  return JudgeFile(file, wanted);
}

TEST(PprofProperty, ABuildersResultIsConvertedWhole) {
  size_t tried = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const Input input = {ValidFiles(oracle::Random(seed).Bytes(60))};
    const std::optional<model::Profile> sum = Truth(input).Sum();
    if (!sum) continue;
    tried += sum->samples.size();
    EXPECT_EQ(Said(CheckFromInlining(*sum)), "ok") << seed;
  }
  EXPECT_GT(tried, 100);
}

TEST(PprofProperty, ABuilderKeepsTheOrderOfOneKeysLabels) {
  struct : ::plumbline::inlining::Symbolizer {
    std::optional<::plumbline::inlining::Symbol> Symbolize(
        ::plumbline::inlining::Site /*site*/) override {
      return std::nullopt;
    }
  } nothing;
  ours::Builder builder(nothing, {});
  const std::vector<ours::Tag> tags = {{"k", "2"}, {"j", "3"}, {"k", "1"}};
  ASSERT_FALSE(builder.Add({}, std::array<int64_t, 1>{1}, tags));
  const auto profile = builder.Build();
  std::string texts;
  for (const auto& label : profile.samples.at(0).labels)
    texts += profile.strings[label.text];
  EXPECT_EQ(texts, "321");
}

TEST(PprofProperty, TheEmptyStringStaysFirstThoughNothingUsesIt) {
  ours::Profile profile = {.strings = {"", "a"},
                           .sample_types = {{1, 1}},
                           .period_type = {1, 1},
                           .drop_frames = 1,
                           .keep_frames = 1,
                           .default_sample_type = 1,
                           .doc_url = 1};
  const auto before = profile;
  ASSERT_FALSE(Normalize(profile));
  EXPECT_TRUE(profile == before);
}

TEST(PprofJudge, TakesASumInAnyOrderButNoOtherSamples) {
  size_t tried = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Input input = {ValidFiles(oracle::Random(seed).Bytes(30))};
    const std::optional<model::Profile> sum = Truth(input).Sum();
    if (!sum || sum->samples.size() < 2) continue;
    ++tried;
    model::Profile other = *sum;
    std::reverse(other.samples.begin(), other.samples.end());
    EXPECT_FALSE(Judge(other, *sum, Depth::kHeader));
    EXPECT_EQ(Judge(other, *sum).value_or(Finding()).cause, "wrong records");
    other.samples.pop_back();
    EXPECT_TRUE(Judge(other, *sum, Depth::kSamples));
  }
  EXPECT_GT(tried, 0);
}

// A large table grows in steps.
TEST(PprofProperty, ReadsManyRecordsThatTakeTurns) {
  constexpr uint64_t kCount = 20'000;
  using Kind = model::Field::Kind;
  std::vector<model::Field> fields = {{6, Kind::kText}};
  for (uint64_t id = 1; id <= kCount; ++id) {
    fields.push_back({5,
                      Kind::kMessage,
                      0,
                      "",
                      {{1, Kind::kInteger, id}, {2, Kind::kInteger, id}}});
    fields.push_back({6, Kind::kText, 0, "f"});
  }
  ours::Profile profile;
  ASSERT_FALSE(Read(Encode(fields, {}), profile));
  ASSERT_EQ(profile.functions.size(), kCount);
  EXPECT_EQ(profile.strings.at(profile.functions.back().name), "f");
  EXPECT_EQ(profile.functions.back().name, kCount);
}

// In profile.proto, a field that is left out is 0.
TEST(PprofProperty, AFieldThatIsLeftOutIsZero) {
  // One record of each sort, with only the ids and the value that it must have.
  const Bytes file =
      *FromHex("32000a001a0208012a0208012206080122020801120410001a00");
  ours::Profile read;
  ASSERT_FALSE(Read(AsText(file), read));
  const ours::Profile wanted = {.sample_types = {{}},
                                .mappings = {{}},
                                .functions = {{}},
                                .locations = {{.lines = {{}}}},
                                .samples = {{.labels = {{}}, .values = {0}}}};
  EXPECT_TRUE(read == wanted);
}

TEST(PprofProperty, AFileIsTextIfItsFirst512BytesAre) {
  const auto is_called_text = [](size_t place, char byte) {
    std::string file(600, 'w');  // No field has the wire type of a "w".
    file[place] = byte;
    ours::Profile profile;
    return Read(file, profile).value().message.ends_with("it is a text file");
  };
  EXPECT_FALSE(is_called_text(511, 0));
  EXPECT_TRUE(is_called_text(512, 0));
  for (int byte = 0; byte < 256; ++byte) {
    EXPECT_EQ(is_called_text(1, static_cast<char>(byte)),
              byte >= 32 || byte == '\t' || byte == '\n' || byte == '\r')
        << byte;
  }
}

TEST(PprofProperty, EachOtherFormatIsNamed) {
  using namespace std::string_literals;
  const std::vector<std::pair<std::string, std::string>> files = {
      {"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3"s, "legacy binary CPU"},
      {"\0\0\0\0\0\0\0\3"s, "legacy binary CPU"},
      {"\xef\xbb\xbf# a comment\r\n\r\n  heap profile: 1: 2", "legacy text"},
      {"\n\ngoroutine profile: total 7\n", "`go tool pprof -proto`"},
      {"--- Thread 7f (name: a/1) stack: ---", "dump of threads"},
      {"heap_v2/524288\n", "jemalloc"},
      {"# only a comment", "a text file"},
      {"\4\"M\30", "lz4"},
      {"P*M\30", "pzstd"}};
  for (const auto& [file, words] : files) {
    ours::Profile profile;
    const std::string message = Read(file, profile).value().message;
    EXPECT_NE(message.find(words), std::string::npos) << message;
  }
}

// Once merged, a profile uses its last string, so no cut goes unseen.
TEST(PprofProperty, EveryCutOfAMergedProfileIsRefused) {
  size_t cuts = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    ours::Profile profile;
    ASSERT_FALSE(Read(ValidFiles(oracle::Random(seed).Bytes(30))[0], profile));
    if (Normalize(profile)) continue;
    for (const auto how :
         {ours::Compression::kNone, ours::Compression::kGzip}) {
      std::string file;
      ASSERT_FALSE(Write(profile, file, how));
      for (size_t size = 0; size < file.size(); ++size, ++cuts) {
        ours::Profile cut;
        EXPECT_TRUE(Read(file.substr(0, size), cut)) << seed << " " << size;
        EXPECT_FALSE(CheckOurs({{file.substr(0, size)}}))
            << seed << " " << size;
      }
    }
  }
  EXPECT_GT(cuts, 2000U);
}

TEST(PprofSymbolize, CountsOnlyLocationsThatHadSomeLinesAsExtended) {
  struct Inlined : inlining::Symbolizer {
    std::optional<inlining::Symbol> Symbolize(inlining::Site site) override {
      if (site.depth > 0) return inlining::Symbol{"outer"};
      return inlining::Symbol{.function = "inner", .parent = {{site.pc, 1}}};
    }
  } symbolizer;
  ours::Profile profile;
  profile.strings = {"", "inner", "outer"};
  profile.functions = {{.name = 1}, {.name = 2}};
  profile.locations = {{.address = 0x10},
                       {.address = 0x20, .lines = {{0}}},
                       {.address = 0x30, .lines = {{0}, {1}}}};
  ours::Symbolized counts;
  ASSERT_FALSE(Symbolize(
      profile, [&](auto) { return &symbolizer; }, counts));
  EXPECT_EQ(counts.known, 3U);
  EXPECT_EQ(counts.extended, 1U);
}

}  // namespace
}  // namespace plumbline::targets::pprof
