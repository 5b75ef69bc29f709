#include "harness/subjects/linetable/pasted_table.h"

#include <gmock/gmock.h>

#include "harness/process/subprocess.h"
#include "support/error.h"

namespace plumbline::harness {
namespace {

std::string Read(const std::string& file) {
  try {
    return ToHex(ReadPastedFile(file, Reading::kGuess).bytes);
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(PastedTable, IsTheTrueTableOrNamesTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {R"("b'\\xe7\\x04'")", "^e704$"},
      {R"("b'\\n\\t'")", "^0a09$"},
      {R"("b\"\\xe7'\"")", "^e727$"},
      {R"("b'\xe7\x04'")", "^e704$"},
      {"\xc3\xa9", "^c3a9$"},
      {"[\x1b[33m231\x1b[39m, \x1b[1;31m\x1b[K4\x1b[m]", "^e704$"},
      {"[231, \x1b[2A4]", "column 7: .* terminal's escape"},
      {R"("e704\n")", "hold text"},
      {R"("b'\\\\xe7'")", "hold text"},
      {"b'8000d904'", "hold text"},
      {R"("\u00e7\u0004")", "JSON character"},
      {R"({"table": "e704"})", "outside the quotes"},
      {R"(b'\xe7...\x04')", "column 7: '...' .* shortened"},
      {"[231, \u2026, 4]", "shortened"},
      {R"(b'\xe7[40 chars]\x04')", "shortened"},
      {"b'\\xe7\\\nx04'", "not a byte's escape"},
      {"[231, 1\n28]", "'1' .* wrapped"},
      {R"(table: \xe7\x04)", "a label"},
      {"0x4010 <table>:\t0xe7\t0x04", "a dump"},
      {"00000000: e704    ..\n", "line 1, column 1: this is a dump"},
      {"0000000 04e7\n0000002\n", "a dump"}};
  for (const auto& [paste, pattern] : cases) {
    EXPECT_THAT(Read(paste), testing::ContainsRegex(pattern)) << paste;
  }
}

TEST(PastedTable, ReadsOnlyThePlainDumpsOfOd) {
  const std::string table = "8000d90405d80809f5030205068000d90405";
  const auto dumped = [&](const std::string& options) {
    return Read(
        MustRun({{"sh", "-c", "od " + options}}, 60, AsText(*FromHex(table)))
            .output);
  };
  for (const char* options : {"-An -tx1", "-An -tu1"})
    EXPECT_EQ(dumped(options), table);
  for (const char* options :
       {"", "-Ax -tx1", "-Ad -tu1", "-j2 -tx1z", "-c", "-An", "-An -b",
        "-An -c", "-An -x", "-An -tx4"}) {
    EXPECT_THAT(dumped(options), testing::HasSubstr("dump")) << options;
  }
}

}  // namespace
}  // namespace plumbline::harness
