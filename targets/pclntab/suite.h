// "pclntab ADDRESS PATH", and the frames there.
#ifndef TARGETS_PCLNTAB_SUITE_H_
#define TARGETS_PCLNTAB_SUITE_H_

#include "targets/conformance/suite.h"

namespace plumbline::targets::pclntab {

/// Throws InputError.
uint64_t AddressOf(const Request& request);

/// Real binaries without their code, and their own runtimes' answers.
std::vector<CasePtr> ShippedPrograms(const std::string& root);

Suite MakeSuite();

/// The kit refers to it, or a linker would leave it in the archive.
extern const Registered<Subject> kSubject;

}  // namespace plumbline::targets::pclntab

#endif  // TARGETS_PCLNTAB_SUITE_H_
