// For ci/vectors. Prints a stored case of a real Go binary: its runtime's
// answers in the program's own functions, and only the bytes that they need.
//
// usage: pclntab_cut_vector BINARY REPORT NOTE
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/engine/shrink.h"
#include "targets/pclntab/binary_case.h"
#include "targets/pclntab/planted/faulty_table.h"
#include "targets/pclntab/runtime_report.h"

int main(int argc, char** argv) {
  namespace targets = plumbline::targets;
  if (argc != 4) return 2;
  const targets::pclntab::RuntimeReport report(plumbline::ReadFile(argv[2]));
  targets::pclntab::Answers wanted = {{report.starts().back(), {}}};
  for (const uint64_t address : report.starts()) {
    const targets::pclntab::Answer answer = report.At(address);
    if (answer.frames.empty()) continue;
    const std::string& name = answer.frames.back().function;
    if (name.starts_with("main.shapes") || name.starts_with("main.(*value)")) {
      wanted[address] = answer;
    }
  }
  const std::string file = plumbline::ReadFile(argv[1]);
  const targets::CasePtr cut = targets::Shrink(
      std::make_shared<targets::pclntab::BinaryCase>(plumbline::AsBytes(file),
                                                     wanted, true),
      // The model reads on through zeros at a function's entry, as the runtime
      // does. A decoder that does not must find the same.
      [&](const targets::Case& each) {
        using targets::pclntab::Fault;
        return !targets::pclntab::Check(
            static_cast<const targets::pclntab::BinaryCase&>(each).file(),
            wanted, FaultyTable(Fault::kNone));
      },
      3600);
  plumbline::Print(DumpRegression(
      targets::FindSubject("pclntab"), *cut,
      {{"note", argv[3]}, {"truth", "the program's own runtime"}}));
}
