// For ci/vectors. Prints a stored case of a real Go binary: its runtime's
// answers in the program's own functions, and only the records that they need.
//
// usage: pclntab_cut_vector BINARY REPORT NOTE
#include <cstring>

#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/engine/subject.h"
#include "targets/pclntab/binary_case.h"
#include "targets/pclntab/planted/faulty_table.h"
#include "targets/pclntab/runtime_report.h"

namespace plumbline::targets::pclntab {
namespace {

Answers OwnAnswers(const RuntimeReport& report) {
  Answers wanted = {{report.starts().back(), {}}};
  for (const uint64_t address : report.starts()) {
    const Answer answer = report.At(address);
    if (answer.frames.empty()) continue;
    const std::string& name = answer.frames.back().function;
    if (name.starts_with("main.shapes") || name.starts_with("main.(*value)")) {
      wanted[address] = answer;
    }
  }
  return wanted;
}

Bytes WhatWeRead(ByteView file, const Answers& wanted) {
  const std::vector<uint64_t> entries = oracle::pclntab::Model(file).entries();
  const CasePtr cut = Shrink(
      std::make_shared<BinaryCase>(file, wanted, true),
      // The model reads on through zeros at a function's entry, as the runtime
      // does. A decoder that does not must find the same.
      [&](const CasePtr& each) {
        const Bytes& left = static_cast<const BinaryCase&>(*each).file();
        return oracle::pclntab::Model(left).entries() == entries &&
               !Check(left, wanted, FaultyTable(0));
      },
      3600);
  return static_cast<const BinaryCase&>(*cut).file();
}

// Other right decoders read other fields of the same records, such as the
// header's start of the code, and that field's relocation.
Bytes WithWholeRecords(ByteView file, const Bytes& cut) {
  constexpr size_t kMargin = 48;
  constexpr size_t kModuleData = 45 * sizeof(uint64_t);
  const auto places = oracle::pclntab::Model(file).landmarks();
  const uint64_t text_start = places.table_address + 24;
  Bytes kept = cut;
  std::memcpy(&kept[places.data.data() - file.data()], places.data.data(),
              kModuleData);
  for (size_t at = 0; at + 8 <= file.size(); ++at) {
    if (cut[at] == 0 && std::memcmp(&file[at], &text_start, 8) != 0) continue;
    const size_t first = at - std::min(at, kMargin);
    std::memcpy(&kept[first], &file[first],
                std::min(at + kMargin, file.size()) - first);
  }
  return kept;
}

void PrintVector(const std::string& file, const std::string& report,
                 const char* note) {
  const Answers wanted = OwnAnswers(RuntimeReport(report));
  const BinaryCase cut(
      WithWholeRecords(AsBytes(file), WhatWeRead(AsBytes(file), wanted)),
      wanted, true);
  Print(
      DumpRegression(FindSubject("pclntab"), cut,
                     {{"note", note}, {"truth", "the program's own runtime"}}));
}

}  // namespace
}  // namespace plumbline::targets::pclntab

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  plumbline::targets::pclntab::PrintVector(
      plumbline::ReadFile(argv[1]), plumbline::ReadFile(argv[2]), argv[3]);
}
