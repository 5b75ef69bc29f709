// Reports as one HTML page, which has no script and loads nothing else.
#ifndef HARNESS_REPORT_PAGE_H_
#define HARNESS_REPORT_PAGE_H_

#include "harness/report/side_by_side.h"

namespace plumbline::harness {

/// The style, and the heading.
std::string PageStart(std::string_view title);

std::string Page(const SideBySide& all);

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_PAGE_H_
