#include "corpus/formats/column_plan.h"

#include <algorithm>
#include <unordered_map>

#include "corpus/formats/columns.h"
#include "corpus/formats/table_restore.h"
#include "support/text/csv_writer.h"
#include "support/text/text.h"

namespace assay {
namespace {

bool tells_label(const std::string& slice, const Cases& cases) {
  std::unordered_map<std::string_view, std::string_view> labels;
  return std::ranges::all_of(cases, [&](const Case* item) {
    const auto value = item->slices.find(slice);
    return value == item->slices.end() ||
           labels.try_emplace(value->second, item->label).first->second == item->label;
  });
}

bool suits_header(const std::string& name) {
  return !name.empty() && name == squeeze_space(name) && !would_run_as_formula(name) &&
         !column_key(name).starts_with("unnamed:_");
}

bool reads_as_slice(const std::string& name, const Cases& cases) {
  const Role role = role_of(column_key(name));
  if (role == Role::suspected_gold) return !tells_label(name, cases);
  // Beside "text", the other names for a text or its file are slices.
  return role == Role::slice || role == Role::text || role == Role::text_or_file ||
         role == Role::file;
}

// Another gold column must keep a gold name, or classifiers would be shown it.
std::string free_gold_name(const std::set<std::string>& taken) {
  for (const char* name : {"gold_label", "true_label", "expected_label", "class_label", "gold"}) {
    if (!taken.contains(name)) return name;
  }
  throw Error("the corpus has too many columns of labels", {"remove or rename one"});
}

}  // namespace

ColumnPlan plan_columns(const Cases& cases, const WithheldColumns* withheld) {
  std::set<std::string> slices;
  std::set<std::string> features;
  std::set<std::string> others;
  for (const Case* item : cases) {
    for (const auto& slice : item->slices) slices.insert(slice.first);
    for (const auto& feature : item->features) features.insert(feature.first);
    if (withheld == nullptr || !withheld->contains(item->id)) continue;
    for (const auto& column : withheld->at(item->id)) others.insert(column.first);
  }
  ColumnPlan plan;
  std::set<std::string> taken{"text", "label", std::string(restore_column)};
  for (const std::string& name : others) {
    if (taken.insert(column_key(name)).second) plan.withheld[name] = name;
  }
  for (const std::string& name : others) {
    if (!plan.withheld.contains(name)) taken.insert(plan.withheld[name] = free_gold_name(taken));
  }
  taken.insert("file");
  for (const std::string& name : slices) {
    if (suits_header(name) && reads_as_slice(name, cases) &&
        taken.insert(column_key(name)).second) {
      plan.own_slices.insert(name);
    }
  }
  plan.features_have_columns = std::ranges::all_of(features, [&](const std::string& name) {
    const std::string column = std::string(feature_prefix) + name;
    return suits_header(column) && taken.insert(column_key(column)).second;
  });
  return plan;
}

}  // namespace assay
