#include <cmath>

#include "harness/report/report.h"
#include "support/json_value.h"

namespace plumbline::harness {
namespace {

std::string PercentOrDash(std::optional<double> share) {
  return share ? Format("{:.1f}%", 100 * *share) : "-";
}

}  // namespace

bool PartShares::Part::Biased() const {
  return std::abs(measured - truth) > margin;
}

double PartShares::Misplaced() const {
  double sum = 0;
  for (const Part& part : parts) sum += std::abs(part.measured - part.truth);
  return sum / 2;
}

double PartShares::Margin() const {
  return std::ranges::max(parts, {}, &Part::margin).margin;
}

std::optional<double> PartShares::Distortion() const {
  double sum = 0;
  for (const Part& part : parts) {
    if (!part.alone) return std::nullopt;
    sum += std::abs(*part.alone - part.truth);
  }
  return sum / 2;
}

std::vector<TableRow> PartShares::Table() const {
  std::vector<TableRow> table = {
      {"Part", "True", "Measured", "Margin", "Unprofiled"}};
  for (const Part& part : parts) {
    table.push_back({Printable(part.name), PercentOrDash(part.truth),
                     PercentOrDash(part.measured),
                     Format("{:.1f}", 100 * part.margin),
                     PercentOrDash(part.alone),
                     part.Biased() ? Paint(Colour::kRed, "biased") : ""});
  }
  return table;
}

std::string PartShares::Figures() const {
  std::string text = Format(
      "Misplaced: {} of the {}. Dropped: {}.\n", PercentOrDash(Misplaced()),
      of == "cpu"    ? "CPU time"
      : of == "wall" ? "wall time"
                     : of,
      dropped ? PercentOrDash(dropped) : "not known without the period");
  if (overhead && wall_overhead)
    text += Format(
        "Overhead: {:+.0f}% in CPU time, {:+.0f}% in wall time. Distortion: "
        "{}.\n",
        100 * *overhead, 100 * *wall_overhead, PercentOrDash(Distortion()));
  return text;
}

Json PartShares::ToJson() const {
  Json list = Json::array();
  for (const Part& part : parts) {
    list.push_back({{"name", part.name},
                    {"true", part.truth},
                    {"measured", part.measured},
                    {"margin", part.margin},
                    {"unprofiled", part.alone},
                    {"biased", part.Biased()}});
  }
  return {{"of", of},
          {"parts", list},
          {"misplaced", Misplaced()},
          {"margin", Margin()},
          {"dropped", dropped},
          {"overhead", overhead},
          {"wall_overhead", wall_overhead},
          {"distortion", Distortion()}};
}

}  // namespace plumbline::harness
