#include "targets/engine/subject.h"

#include "targets/frames/cases.h"
#include "targets/frames/planted/bugs.h"

namespace plumbline::targets::frames {
namespace {

Subject MakeSubject() {
  Subject subject{"frames"};
  subject.targets = {{"frames_heap", DecodeHeap, {}, 512},
                     {"frames_merge", DecodeMerge, {}, 256},
                     {"frames_snapshot", DecodeSnapshotFile, {}, 16384},
                     {"frames_core_structured", DecodeGeneratedCore, {}, 64},
                     {"frames_core_raw", DecodeCoreFile, {}, 2048}};
  for (const Bug& bug : Bugs()) {
    subject.planted.push_back({bug.name, bug.description, bug.target});
  }
  subject.load_regression = LoadCase;
  return subject;
}

const Registered<Subject> kSubject(MakeSubject());

}  // namespace
}  // namespace plumbline::targets::frames
