// "frames ..." for a walk of a memory image, and "native ..." for a merge.
#ifndef TARGETS_FRAMES_COURSE_H_
#define TARGETS_FRAMES_COURSE_H_

#include "targets/engine/course.h"
#include "targets/frames/checks.h"

namespace plumbline::targets::frames {

/// A case's input, if it is of that kind.
const HeapCase* HeapOf(const Case& input);
const Recording* RecordingOf(const Case& input);
CasePtr CaseOfRecording(Recording recording);

Course MakeCourse();

/// The kit refers to it, or a linker would leave it in the archive.
extern const Registered<Subject> kSubject;

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_COURSE_H_
