// The one check for Go tables.
#ifndef TARGETS_PCLNTAB_CHECK_H_
#define TARGETS_PCLNTAB_CHECK_H_

#include <functional>

#include "oracles/pclntab/model.h"
#include "targets/engine/laws.h"

namespace plumbline::targets::pclntab {

using oracle::pclntab::Answer;
using oracle::pclntab::Frame;
using Answers = std::map<uint64_t, Answer>;

/// Opens an ELF file, and gives what looks up an address in it.
using Lookup = std::function<Answer(uint64_t address)>;
using Implementation = std::function<Lookup(ByteView file)>;

/// The one comparison: the first way in which `got` is not `wanted`.
Verdict Compare(uint64_t address, const Answer& got, const Answer& wanted);

Verdict Check(ByteView file, const Answers& wanted, const Implementation& open);

Lookup OpenWithModel(ByteView file);

/// The model's answers at addresses that suit the file, whatever it is.
Answers AskModel(ByteView file);

/// "f a.go:3 < g a.go:9".
std::string Describe(const Answer& answer);

// Each is an Implementation.
Lookup OpenWithOurs(ByteView file);
Lookup OpenWithOurIndex(ByteView file);

/// The check, on the plain lookup, the index, the C API and the Symbolizer.
Verdict CheckOurs(ByteView file, const Answers& wanted, Laws laws = {});

}  // namespace plumbline::targets::pclntab

#endif  // TARGETS_PCLNTAB_CHECK_H_
