#include "targets/engine/finding.h"

#include "support/format.h"
#include "support/text.h"

namespace plumbline::targets {

void PrintFinding(const Finding& finding) {
  PrintNote(Format("{}{}\n{}", kFindingMarker, finding.cause,
                   Indent(PrintableLines(finding.detail), "  ")));
}

}  // namespace plumbline::targets
