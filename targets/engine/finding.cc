#include "targets/engine/finding.h"

#include <cstdlib>

#include "support/format.h"
#include "support/text.h"

namespace plumbline::targets {
namespace {

std::vector<std::string_view> causes_passed_over;

}  // namespace

void PrintFinding(const Finding& finding) {
  PrintNote(Format("{}{}\n{}", kFindingMarker, finding.cause,
                   Indent(PrintableLines(finding.detail), "  ")));
}

void ReadCausesToPassOver() {
  if (const char* causes = std::getenv(kPassOverVariable))
    causes_passed_over = Split(causes, "\n");
}

bool IsPassedOver(std::string_view cause) {
  return IsAmong(cause, causes_passed_over);
}

}  // namespace plumbline::targets
