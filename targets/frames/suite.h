// "frames ..." for a walk of a memory image, and "native ..." for a merge.
#ifndef TARGETS_FRAMES_SUITE_H_
#define TARGETS_FRAMES_SUITE_H_

#include "targets/conformance/suite.h"
#include "targets/frames/checks.h"

namespace plumbline::targets::frames {

/// A case's input, if it is of that kind.
const HeapCase* HeapOf(const Case& input);
const Recording* RecordingOf(const Case& input);
const RealMemory* RealMemoryOf(const Case& input);
CasePtr CaseOfRecording(Recording recording);
CasePtr CaseOfRealMemory(RealMemory memory);

Suite MakeSuite();
Solver SolverWith(const Planting& planted);

/// The kit refers to it, or a linker would leave it in the archive.
extern const Registered<Subject> kSubject;

/// From a request's first words. Nothing if the build is not one of ours.
std::optional<Runtime> RuntimeOf(const Request& request);
/// Of a `native` request. Both of these throw InputError.
uint64_t ThreadOf(const Request& request);
std::vector<std::string> NativeOf(const Request& request);

/// "FUNCTION:FILE:LINE", with the names in hex.
std::string WordOf(std::string_view function, std::string_view file,
                   std::optional<int64_t> line);
/// Throws InputError.
model::Place ParsePlace(std::string_view word);

/// One sample's part of a reply, up to its "end".
std::string WordsOf(const model::Stacks& stacks);
/// Throws InputError.
std::vector<model::Stacks> ParseSamples(std::string_view reply);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_SUITE_H_
