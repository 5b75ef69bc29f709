#include "harness/tools/explain/pasted_table.h"

#include <gmock/gmock.h>

#include "harness/process/subprocess.h"
#include "support/error.h"

namespace plumbline::harness {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string Read(const std::string& file) {
  try {
    return ToHex(ReadPastedFile(file, Reading::kGuess).bytes);
  } catch (const InputError& error) {
    return error.what();
  }
}

// The bytes, then the note or the error.
std::string Pasted(const std::string& text, Reading reading = Reading::kGuess) {
  try {
    const PastedTable table = ReadPastedText(text, reading);
    return ToHex(table.bytes) + (table.note.empty() ? "" : " " + table.note);
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(PastedTable, ReadsTablesAsPeoplePasteThem) {
  for (const char* text : {"[231, 4]",
                           "231, 4",
                           "231 4",
                           "[231 4]",
                           "e704",
                           "0xe704",
                           "0xe7 0x04",
                           "E7 04",
                           "e7:04",
                           R"(\xe7\x04)",
                           R"(b'\xe7\x04')",
                           R"(b"\347\4")",
                           R"('\xe7\x04')",
                           "[]byte{0xe7, 0x4}",
                           "[]uint8{231, 4}",
                           "[2]byte{0xE7,0x04,}",
                           "vec![231u8, 4]",
                           "[\r\n  231,\r\n  4,\r\n]\r\n",
                           "(231, 4)",
                           "{0xe7, 0x04};",
                           "`[231, 4]`",
                           "\"e704\"",
                           "bytes.fromhex('e7 04')",
                           "bytes([231, 4])",
                           "[e7, 4]",
                           R"(co_linetable = b'\xe7\x04',)",
                           R"(bytearray(b'\xe7\x04'))",
                           "(b'\\xe7'\n b'\\x04')",
                           "b\u2018\\xe7\\x04\u2019",
                           "231,\u00a04",
                           "[231, 004]"}) {
    EXPECT_EQ(Pasted(text), "e704") << text;
  }
  EXPECT_EQ(Pasted(R"(b'\x80A \'"\\\n\t,(=[')"), "80412027225c0a092c283d5b");
  EXPECT_EQ(Pasted("b'e7'"), "6537");
  EXPECT_EQ(Pasted("8000d90405d\n80809"), "8000d90405d80809");
  for (const char* text : {"", "[]", "b''", "[]byte{}"})
    EXPECT_EQ(Pasted(text), "") << text;
}

TEST(PastedTable, SaysWhichReadingItTook) {
  EXPECT_EQ(Pasted("80 00"), "8000 read as hex; for decimal, add --as decimal");
  EXPECT_EQ(Pasted("[12, 1]"), "0c01 read as decimal; for hex, add --as hex");
  EXPECT_EQ(Pasted("80 00", Reading::kDecimal), "5000");
  EXPECT_EQ(Pasted("[12, 1]", Reading::kHex), "1201");
  EXPECT_EQ(Pasted(" 200 101\n", Reading::kDecimal), "c865");
  EXPECT_EQ(Pasted("8000 d904", Reading::kHex), "8000d904");
  EXPECT_EQ(Pasted("0 1"), "0001");
  EXPECT_THAT(Pasted("231"), StartsWith("e7"));  // A lone number is no dump.
  EXPECT_THAT(Pasted(R"(b'\\x80\\x00')"), StartsWith("8000 took each pair"));
  EXPECT_THAT(Pasted(R"(b\xe7)"), StartsWith("e7 took the first b"));
}

TEST(PastedTable, NamesThePlaceOfBadText) {
  EXPECT_THAT(Pasted("[1,\n 256]"),
              HasSubstr("line 2, column 2: '256' is not a byte"));
  EXPECT_THAT(Pasted("[1000]"), HasSubstr("'1000' is not a byte"));
  for (const char* text :
       {"table=[231] lasti=4", "[231] len=1", "e7 n=1", "gAA=", "231 (4)"}) {
    EXPECT_THAT(Pasted(text), StartsWith("cannot read")) << text;
  }
  EXPECT_THAT(Pasted("e70"), HasSubstr("'e70' is not hex"));
  EXPECT_THAT(Pasted("[231, 4"), HasSubstr("not closed"));
  EXPECT_THAT(Pasted("[231, ...]"), HasSubstr("'...'"));
  EXPECT_THAT(Pasted(R"(b'\xe7)"), HasSubstr("never closed"));
  EXPECT_THAT(Pasted(R"(b'\xe')"), HasSubstr("column 3"));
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
      {" 200 101\n", "may be an octal dump; .* --as decimal"},
      {"200 101", "may be an octal dump"},
      {"0080 04d9", "swapped words; .* --as hex"},
      {" 04e7", "swapped words"},
      {"8000 d904 05", "^8000d90405$"},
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
        "-An -c", "-An -x", "-An -tx4", "-An -b -N1", "-An -x | cut -c2-",
        "-An -tx4 | xargs", "-An -j2 -N8 | xargs"}) {
    EXPECT_THAT(dumped(options), HasSubstr("dump")) << options;
  }
}

}  // namespace
}  // namespace plumbline::harness
