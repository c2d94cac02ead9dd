#include "corpus/ordinal.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>
#include <map>
#include <utility>

#include "corpus/labels.h"
#include "support/text/text.h"

namespace assay {
namespace {

double leading_number(const std::string& label) {
  static const RE2 pattern(R"(([-+]?\d+(?:\.\d+)?)(?:[^\d,.]\D*)?)");
  std::string number;
  return RE2::FullMatch(label_key(label), pattern, &number) ? parse_number(number).value_or(NAN)
                                                            : NAN;
}

}  // namespace

std::vector<double> label_positions(std::span<const std::string> labels,
                                    std::span<const std::string> order) {
  bool by_number = true;
  std::map<std::string, double> places;
  for (double last = -INFINITY; const std::string& label : order) {
    by_number = by_number && leading_number(label) > std::exchange(last, leading_number(label));
    places.emplace(label_key(label), places.size());
  }
  std::vector<double> positions;
  for (const std::string& label : labels) {
    const auto place = places.find(label_key(label));
    const bool is_off_scale = !order.empty() && place == places.end();
    positions.push_back(is_off_scale ? NAN : by_number ? leading_number(label) : place->second);
  }
  return positions;
}

void require_positions(std::span<const std::string> labels, std::span<const std::string> order,
                       const Place& place) {
  std::map<double, std::string> taken;
  for (std::size_t at = 0; const double position : label_positions(labels, order)) {
    const std::string& label = labels[at++];
    if (!std::isnan(position) &&
        taken.emplace(position, label_key(label)).first->second == label_key(label))
      continue;
    if (!order.empty()) {
      throw Error(place, fmt::format("the gold label \"{}\" is not on the scale", label),
                  {"add it to the order, or map it with --label-map"});
    }
    throw Error(
        place, fmt::format("cannot tell where \"{}\" stands in the order of the labels", label),
        {"list them from the lowest, as in --label-order low,medium,high, or in a task file",
         "the labels: " + join_some(labels)});
  }
}

}  // namespace assay
