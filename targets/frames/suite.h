// "frames ..." for a walk of a memory image, and "native ..." for a merge.
#ifndef TARGETS_FRAMES_SUITE_H_
#define TARGETS_FRAMES_SUITE_H_

#include "targets/conformance/suite.h"
#include "targets/frames/checks.h"

namespace plumbline::targets::frames {

/// A case's input, if it is of that kind.
const HeapCase* HeapOf(const Case& input);
const Recording* RecordingOf(const Case& input);
CasePtr CaseOfRecording(Recording recording);

Suite MakeSuite();

/// The kit refers to it, or a linker would leave it in the archive.
extern const Registered<Subject> kSubject;

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_SUITE_H_
