#include <set>

#include "plumbline/plumbline.h"
#include "targets/engine/property.h"
#include "targets/engine/subject.h"
#include "targets/linetable/check.h"
#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/pythons.h"
#include "targets/linetable/recorded.h"
#include "targets/linetable/table_case.h"

namespace plumbline::targets::linetable {
namespace {

namespace decoder = plumbline::linetable;

int DrawPython() {
  return *rc::gen::element(207, 305, 306, 309, 310, 311, 315);
}

FuzzInput DrawAny() {
  return (*rc::gen::arbitrary<bool>() ? ReadRawInput : ReadStructuredInput)(
      DrawPython(), DrawBytes());
}

FuzzInput DrawValid() {
  FuzzInput input = ReadStructuredInput(DrawPython(), DrawBytes());
  RC_PRE(!input.runs.empty() && input.request.table.size() < 500);
  return input;
}

std::string Ask(int python, const std::string& hex, int32_t offset,
                int32_t first_line = 1) {
  const Request request{python, first_line, FromHex(hex).value(), {offset}};
  EXPECT_EQ(Said(CheckOurs(request, request.ReadModel())), "ok");
  return Explain(AskLookup(request)[0]);
}

RC_GTEST_PROP(LineTable, EqualsTheModel, ()) {
  const FuzzInput input = DrawAny();
  RC_ASSERT(Said(CheckOurs(input.request, input.model)) == "ok");
}

RC_GTEST_PROP(LineTable, RoundTrips, ()) {
  FuzzInput input = DrawValid();
  RC_ASSERT(!input.model.damage);
  RC_ASSERT(Said(CheckRoundTrip(input)) == "ok");
  int32_t start = 0;
  for (const oracle::linetable::Run& run : input.runs) {
    input.request.offsets = {start};
    const Answer answer = AskLookup(input.request)[0];
    RC_ASSERT(answer.has_line() == run.place.has_value());
    RC_ASSERT(answer.place == run.place.value_or(Place{}));
    start += static_cast<int32_t>(run.width);
  }
}

RC_GTEST_PROP(LineTable, LookupEqualsIteration, ()) {
  const Request request = DrawAny().request;
  const std::vector<Answer> looked_up = AskLookup(request);
  const std::vector<Answer> iterated = AskEntries(request);
  for (size_t i = 0; i < request.offsets.size(); ++i) {
    RC_ASSERT(Explain(looked_up[i]) == Explain(iterated[i]));
  }
}

// A cut table gives the whole table's answer or none. Only an lnotab cut
// between pairs can give another, as it is then a valid table that says less.
RC_GTEST_PROP(LineTable, EveryTruncationIsNoticedOrHarmless, ()) {
  Request request = DrawValid().request;
  const std::vector<Answer> whole = AskLookup(request);
  while (!request.table.empty()) {
    request.table.pop_back();
    const Model model = request.ReadModel();
    RC_ASSERT(Said(CheckOurs(request, model)) == "ok");
    const std::string_view kind =
        request.python >= 311 ? "truncated" : "odd_length";
    if (model.damage) RC_ASSERT(model.damage->kind == kind);
    const std::vector<Answer> cut = AskLookup(request);
    for (size_t i = 0; i < cut.size() && request.python >= 310; ++i) {
      RC_ASSERT(!cut[i].has_line() || Explain(cut[i]) == Explain(whole[i]));
    }
  }
}

RC_GTEST_PROP(LineTable, LaterBytesChangeNoAnswer, ()) {
  Request request = DrawValid().request;
  RC_PRE(request.python >= 310);
  const std::vector<Answer> before = AskLookup(request);
  Append(request.table, DrawBytes());
  if (request.table.size() % 2 != 0) request.table.push_back(0);
  const std::vector<Answer> after = AskLookup(request);
  for (size_t i = 0; i < before.size(); ++i) {
    RC_ASSERT(before[i].kind == Answer::kNotCovered ||
              Explain(before[i]) == Explain(after[i]));
  }
}

// Otherwise a planted bug might be caught for some fault other than its own.
RC_GTEST_PROP(LineTable, PlantedDecoderIsRightWithNoFault, ()) {
  const FuzzInput input = DrawAny();
  RC_ASSERT(Said(Check(input.request, input.model, FaultyDecoder(0), {})) ==
            "ok");
}

TEST(LineTable, AnLnotabOfOddLengthShrinks) {
  const CasePtr least = Shrink(
      std::make_shared<TableCase>(Request{309, 1, {2, 1, 2}, {0}}),
      [](const CasePtr&) { return true; }, 60);
  EXPECT_TRUE((static_cast<const TableCase&>(*least).request() ==
               Request{309, 1, {2}, {0}}));
}

TEST(LineTable, ALineFromADamagedEntryPassesOnlyIfItsOwnNumberIsSound) {
  const auto judged = [](const Bytes& table, const char* answer) {
    const Request request{312, 1, table};
    EXPECT_TRUE(request.ReadModel().damage);
    return !Judge(request, request.ReadModel(), 0, ParseAnswer(answer).value(),
                  {});
  };
  EXPECT_FALSE(judged({231}, "1"));
  // A long entry for line 2, whose column is 2^32 - 2.
  const Bytes wide = {0xf0, 2, 0, 127, 127, 127, 127, 127, 3, 1};
  EXPECT_TRUE(judged(wide, "2"));
  EXPECT_FALSE(judged(wide, "3"));
  EXPECT_FALSE(judged(wide, "2:2:-2:0"));
  EXPECT_FALSE(judged({wide.begin(), wide.end() - 1}, "2"));
}

TEST(LineTable, VectorsHoldAndCoverEveryForm) {
  for (const int python : kPythons) {
    std::set<decoder::Form> forms;
    for (const Recorded& recorded : LoadVectors(PLUMBLINE_SOURCE_DIR, python)) {
      EXPECT_EQ(Said(CheckRecorded(recorded)), "ok");
      decoder::EntryReader reader(
          TableOf(recorded.request, recorded.request.table));
      while (const auto entry = reader.Next()) forms.insert(entry->form);
    }
    EXPECT_EQ(forms.size(), python >= 311 ? 5U : 2U) << python;
  }
}

TEST(LineTable, AWrongRecordIsAFinding) {
  Recorded recorded = LoadVectors(PLUMBLINE_SOURCE_DIR, 312).at(0);
  recorded.answers.at(0).place.end_column = 99;
  EXPECT_TRUE(CheckRecorded(recorded));
}

TEST(LineTable, ErrorsNameTheirKindAndByte) {
  EXPECT_EQ(Ask(312, "e7", 0), "error (truncated, byte 0)");
  EXPECT_EQ(Ask(312, "8000e841", 2), "error (truncated, byte 2)");
  EXPECT_EQ(Ask(312, "800000", 2), "error (bad_head, byte 2)");
  EXPECT_EQ(Ask(312, "d804a1", 0), "error (bad_payload, byte 2)");
  EXPECT_EQ(Ask(312, "e8404040404004", 0), "error (varint_too_long, byte 6)");
  EXPECT_EQ(Ask(312, "e840404040404000", 0), "error (varint_too_long, byte 6)");
  EXPECT_EQ(Ask(312, "8000e87e7f7f7f7f03", 2), "error (overflow, byte 2)");
  EXPECT_EQ(Ask(312, "f0000041404040400200", 0), "error (overflow, byte 0)");
  EXPECT_EQ(Ask(310, "020102", 0), "error (odd_length, byte 2)");
  EXPECT_EQ(Ask(309, "0201", 2, INT32_MAX), "error (overflow, byte 0)");
}

TEST(LineTable, EdgesAreAnswers) {
  EXPECT_EQ(Ask(312, "e87e7f7f7f7f03", 0, 0), "2147483647:2147483647:_:_");
  EXPECT_EQ(Ask(312, "f0000040404040400200", 0), "1:1:2147483647:_");
  EXPECT_EQ(Ask(312, "e803", 0), "0:0:_:_");
  EXPECT_EQ(Ask(312, "e805", 0), "-1:-1:_:_");
  EXPECT_EQ(Ask(312, "e7", -2, 7), "7");
  EXPECT_EQ(Ask(312, "8000e7", 0), "1:1:0:0");
  EXPECT_EQ(Ask(312, "f8", 0), "none (no line)");
  EXPECT_EQ(Ask(310, "0201007f", 2), "none (not covered)");
  EXPECT_EQ(Ask(309, "0201", 0, INT32_MAX), "2147483647");
}

TEST(LineTable, CApiTakesANullTable) {
  int32_t line = 0;
  EXPECT_EQ(plumbline_lookup_line(309, nullptr, 0, 7, 0, &line), PLUMBLINE_OK);
  EXPECT_EQ(line, 7);
}

// Stored corpora mean what they meant only while these hold.
TEST(LineTable, FuzzInputsKeepTheirMeaning) {
  const auto meaning = [](const FuzzInput& input) {
    return Format("{} {} {}", PythonName(input.request.python),
                  input.request.first_line, ToHex(input.request.table));
  };
  EXPECT_EQ(meaning(ReadRawInput(312, Bytes{0, 0xe7})), "3.12 1 e7");
  // One record: 3 code units, 1 line on, columns 4 to 9.
  const Bytes input = {0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 4, 0, 0, 4, 5, 0};
  EXPECT_EQ(meaning(ReadStructuredInput(312, input)), "3.12 1 da0409");
  EXPECT_EQ(meaning(ReadStructuredInput(310, input)), "3.10 1 0601");
  EXPECT_EQ(meaning(ReadKitInput(Bytes{1, 1, 128, 6, 200})), "2.7 37 06c8");
}

}  // namespace
}  // namespace plumbline::targets::linetable
