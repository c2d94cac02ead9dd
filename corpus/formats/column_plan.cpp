#include "corpus/formats/column_plan.h"

#include <algorithm>

#include "corpus/formats/columns.h"
#include "corpus/formats/other_labels.h"
#include "corpus/formats/rival_column.h"
#include "corpus/formats/table_restore.h"
#include "support/text/csv_writer.h"
#include "support/text/text.h"

namespace assay {
namespace {

bool holds_labels(const std::string& slice, const Cases& cases) {
  RivalColumn column;
  for (const Case* item : cases) {
    if (item->slices.contains(slice)) column.add(item->label, item->slices.at(slice), {});
  }
  return column.share_of_labels() > 0;
}

bool suits_header(const std::string& name) {
  return !name.empty() && name == squeeze_space(name) && !would_run_as_formula(name) &&
         !column_key(name).starts_with("unnamed:_");
}

bool reads_as_slice(const std::string& name, const Cases& cases) {
  const Role role = role_of(column_key(name));
  if (role == Role::suspected_gold) return !tells_label(name, cases) && !holds_labels(name, cases);
  // Beside "text", the other names for a text or its file are slices.
  return role == Role::slice || role == Role::text || role == Role::text_or_file ||
         role == Role::file;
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
  std::set<std::string> taken{"text",  "texts",         "text_pair",
                              "label", "sample_weight", std::string(restore_column)};
  // Under its own name, a gold column that the user passed over would be a rival again.
  for (const std::string& name : others) {
    const bool is_plain = name == "file" || name.starts_with(withheld_prefix);
    plan.withheld[name] = is_plain ? name : std::string(withheld_prefix) + name;
    taken.insert(column_key(plan.withheld[name]));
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
