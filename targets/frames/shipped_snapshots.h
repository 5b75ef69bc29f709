// For tests: the snapshot that was recorded from each build.
#ifndef TARGETS_FRAMES_SHIPPED_SNAPSHOTS_H_
#define TARGETS_FRAMES_SHIPPED_SNAPSHOTS_H_

#include "support/files.h"
#include "targets/frames/ours.h"

namespace plumbline::targets::frames {

inline Bytes ShippedFile(const std::string& build) {
  const std::string file = ReadFile(
      PLUMBLINE_SOURCE_DIR "/corpus/frames/seeds/frames_snapshot/recorded-" +
      build);
  return {file.begin(), file.end()};
}

inline decoder::Snapshot Shipped(const std::string& build) {
  std::string why_not;
  return decoder::ParseSnapshot(ShippedFile(build), why_not).value();
}

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_SHIPPED_SNAPSHOTS_H_
