#include <nlohmann/json.hpp>

#include <array>

#include "corpus/label_sets.h"
#include "harness/report/audit_report.h"
#include "harness/run/plan.h"

namespace assay {
namespace {

Json ids_json(const Cases& cases) {
  Json ids = Json::array();
  for (const Case* item : cases) ids.push_back(item->id);
  return ids;
}

template <typename Item>
Json list_json(const std::vector<Item>& items, Json (*json_of)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

Json leaked_json(const LeakedCase& leak) {
  constexpr std::array names{"same_text", "near_text", "group"};
  return {{"id", leak.held_out->id},
          {"source", leak.source->id},
          {"by", names.at(static_cast<std::size_t>(leak.by))},
          {"similarity", leak.similarity}};
}

Json suspect_json(const Suspect& suspect) {
  const Opinion& opinion = suspect.opinion;
  return {{"id", opinion.item->id},
          {"label", label_json(opinion.item->label)},
          {"suggested", opinion.rival.empty() ? Json() : label_json(opinion.rival)},
          {"label_probability", opinion.for_label},
          {"suggested_probability", opinion.for_rival},
          {"doubt", suspect.doubt}};
}

Json giveaway_json(const Giveaway& clue) {
  return {{"source", clue.source},        {"clues", clue.clues},
          {"label", clue.label},          {"with_clue", clue.with_clue},
          {"with_both", clue.with_both},  {"with_label", clue.with_label},
          {"p_adjusted", clue.p_adjusted}};
}

Json precision_json(const CorpusPrecision& precision) {
  const Estimate& interval = precision.interval;
  return {{"scored_on", precision.scored_on},
          {"cases", precision.cases},
          {"units", precision.units},
          {"effective_size", precision.effective_size},
          {"accuracy", {{"value", interval.value}, {"low", interval.low}, {"high", interval.high}}},
          {"margin", margin_of(interval)},
          {"wanted_margin", precision.wanted_margin},
          {"units_needed", precision.units_needed},
          {"cases_needed", precision.cases_needed}};
}

void add_balance(Json& json, const Audit& audit) {
  Json labels = Json::object();
  Json splits = Json::object();
  for (const auto& [label, balance] : audit.labels) {
    labels[label] = balance.cases;
    for (const Split split : {Split::train, Split::validation, Split::test}) {
      const std::size_t count = balance.by_split.at(static_cast<std::size_t>(split));
      if (count > 0) splits[split_name(split)][label] = count;
    }
  }
  json["labels"] = std::move(labels);
  json["splits"] = std::move(splits);
  json["untrained_labels"] = audit.untrained_labels;
  json["unscored_labels"] = audit.unscored_labels;
}

}  // namespace

void to_json(Json& json, const AuditReport& report) {
  const Audit& audit = report.audit;
  json["cases"] = audit.corpus->cases.size();
  add_balance(json, audit);
  json["empty"] = ids_json(audit.empty);
  json["similarity"] = audit.similarity;
  json["duplicates"] = list_json(audit.duplicates, ids_json);
  json["exact_duplicates"] = list_json(audit.exact_duplicates, ids_json);
  json["conflicts"] = list_json(audit.conflicts, ids_json);
  json["near_conflicts"] = list_json(audit.near_conflicts, ids_json);
  json["leaks"] = list_json(audit.leaks, ids_json);
  json["leaked_cases"] = list_json(audit.leaked, leaked_json);
  const std::optional<LabelCheck>& check = audit.label_check;
  json["label_check"] = check ? Json{{"source", check->source},
                                     {"judged", check->judged},
                                     {"disputed", check->disputed}}
                              : Json();
  json["suspect_labels"] = check ? list_json(check->suspects, suspect_json) : Json::array();
  json["giveaways"] = list_json(audit.giveaways.found, giveaway_json);
  json["giveaway_tests"] = audit.giveaways.tests;
  json["interval"] = precision_json(audit.precision);
}

}  // namespace assay
