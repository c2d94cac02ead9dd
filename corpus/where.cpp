#include "corpus/where.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "corpus/label_sets.h"
#include "corpus/votes.h"
#include "support/text/text.h"

namespace assay {
namespace {

// A case with several labels passes for each.
std::vector<std::string> values_to_filter(const Case& item, const std::string& key) {
  const std::optional<std::string> value = column_value(item, key);
  if (!value) return {};
  return key == "label" ? members_of(*value) : std::vector{*value};
}

void check_filter(const Cases& cases, const std::string& key, const std::string& value) {
  require_column(cases, key, "--where");
  std::set<std::string> values;
  for (const Case* item : cases) {
    for (const std::string& found : values_to_filter(*item, key)) values.insert(found);
  }
  if (!values.contains(value)) {
    throw Error(fmt::format("--where: no case has {}={}", key, value),
                {suggest(value, std::vector(values.begin(), values.end()))});
  }
}

}  // namespace

std::optional<std::string> column_value(const Case& item, const std::string& key) {
  if (key == "id") return item.id;
  if (key == "label") return item.label;
  if (key == "group") return item.group;
  for (const auto& [name, value] : item.slices) {
    if (fold_case(name) == key) return value;
  }
  if (key == agreement_slice && item.annotations.size() > 1) return agreement_on(item);
  return std::nullopt;
}

void require_column(const Cases& cases, const std::string& key, std::string_view flag) {
  std::set<std::string> keys{"id", "label", "group"};
  for (const Case* item : cases) {
    if (column_value(*item, key)) return;
    for (const auto& slice : item->slices) keys.insert(slice.first);
  }
  throw Error(fmt::format("{}: the cases have no column \"{}\"", flag, key),
              {suggest(key, std::vector(keys.begin(), keys.end()))});
}

void keep_where(Cases& cases, const std::vector<std::string>& filters) {
  std::map<std::string, std::set<std::string>> wanted;
  for (const std::string_view filter : filters) {
    const std::size_t equals = filter.find('=');
    if (equals == std::string_view::npos) {
      throw Error(fmt::format("--where takes KEY=VALUE, not \"{}\"", filter));
    }
    const std::string key = fold_case(trim(filter.substr(0, equals)));
    const std::string value(trim(filter.substr(equals + 1)));
    check_filter(cases, key, value);
    wanted[key].insert(value);
  }
  for (const auto& filter : wanted) {
    std::erase_if(cases, [&](const Case* item) {
      return std::ranges::none_of(
          values_to_filter(*item, filter.first),
          [&](const std::string& value) { return filter.second.contains(value); });
    });
  }
  if (cases.empty()) throw Error("--where: no case passes all of the filters");
}

}  // namespace assay
