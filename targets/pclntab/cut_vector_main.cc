// For ci/vectors. Prints a stored case of a real Go binary: its runtime's
// answers in the program's own functions, and only the records that they need.
//
// A BINARY that ends in .gz is not cut, but named.
//
// usage: pclntab_cut_vector BINARY REPORT NOTE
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

void PrintVector(const std::string& path, const RuntimeReport& report,
                 const char* note) {
  Json vector = {
      {"version", kRegressionVersion},
      {"subject", "pclntab"},
      {"origin", {{"note", note}, {"truth", "the program's own runtime"}}}};
  if (path.ends_with(".gz")) {
    vector.update(BinaryCase({}, report.Sample(), true).ToRegression());
    vector["input"] = {{"file", BaseName(path)},
                       {"addresses", vector["input"]["addresses"]}};
  } else {
    const Answers wanted = OwnAnswers(report);
    const Bytes cut = WhatWeRead(AsBytes(ReadFile(path)), wanted);
    vector.update(BinaryCase(cut, wanted, true).ToRegression());
  }
  Print(Dump(vector));
}

}  // namespace
}  // namespace plumbline::targets::pclntab

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  namespace pclntab = plumbline::targets::pclntab;
  pclntab::PrintVector(
      argv[1], pclntab::RuntimeReport(plumbline::ReadFile(argv[2])), argv[3]);
}
