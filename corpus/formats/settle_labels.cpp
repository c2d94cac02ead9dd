#include "corpus/formats/settle_labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "corpus/formats/label_cells.h"
#include "support/text/text.h"

namespace assay {
namespace {

using Keys = std::set<std::string>;

bool is_class_number(const std::string& key) {
  return !key.empty() && std::ranges::all_of(key, is_digit);
}

class LabelSettler {
 public:
  LabelSettler(std::span<const LabelUse> uses, const LabelOptions& options,
               const LabelMap& other_names, const std::string& file, bool expects_joined)
      : uses_(uses),
        options_(options),
        other_names_(other_names),
        file_{file},
        expects_joined_(expects_joined) {
    for (const std::string& label : options.listed) vouched_.insert(label_key(label));
    for (const auto& entry : options.map) vouched_.insert(label_key(entry.second));
    for (const LabelUse& use : uses) {
      if (use.as_gold > 0) gold_keys_.insert(label_key(gold_name(use)));
      if (use.as_answer > 0) vouched_.insert(label_key(options.mapped_answer(use.spelling)));
    }
  }

  SettledLabels settle() && {
    choose_spellings();
    answers_are_ids_ = answers_are_ids();
    for (const LabelUse& use : uses_) {
      if (use.as_gold > 0) {
        const std::string name = gold_name(use);
        if (!is_missing(use, name)) refuse_joined(use, name);
        settled_.gold[use.spelling] = is_missing(use, name) ? "" : labels_.at(label_key(name));
      }
      if (use.as_answer > 0) settled_.answers[use.spelling] = label_answered(use.spelling);
    }
    refuse_another_vocabulary();
    return std::move(settled_);
  }

 private:
  std::string gold_name(const LabelUse& use) const {
    return mapped_label(options_.map, use.spelling).value_or(std::string(trim(use.spelling)));
  }

  bool minus_one_is_doubtful(const LabelUse& use) const {
    Keys others = gold_keys_;
    std::erase_if(others, [](const std::string& key) { return key == "-1" || key.empty(); });
    if (!std::ranges::all_of(others, is_class_number)) return false;
    return use.fills_a_split || (others != Keys{"1"} && others != Keys{"0", "1"});
  }

  bool is_missing(const LabelUse& use, const std::string& name) const {
    const std::string key = label_key(name);
    if (key.empty()) return true;
    // "None" is a common name for a class.
    if (vouched_.contains(key) || key == "none") return false;
    if (key == "-1") return minus_one_is_doubtful(use);
    if (key == "-") return !gold_keys_.contains("+");
    if (key == "-100") return !gold_keys_.contains("100");  // What PyTorch's losses ignore.
    const bool is_row_of_totals = use.as_gold == 1 && (key == "total" || key == "grand_total");
    return means_nothing(name) || is_row_of_totals;
  }

  // The commonest, whatever the order of the rows; of two, the one in lower case.
  void choose_spellings() {
    std::map<std::string, std::size_t> counts;
    for (const LabelUse& use : uses_) {
      if (use.as_gold == 0) continue;
      const std::string name = gold_name(use);
      if (!is_missing(use, name)) {
        counts[name] += use.as_gold;
      } else if (!options_.skip_unlabelled) {
        throw Error(
            use.first_as_gold,
            fmt::format("{} ({} in all)",
                        name.empty()
                            ? "the label is missing"
                            : fmt::format("the label \"{}\" may mean that there is none", name),
                        counted(use.as_gold, "row")),
            {"leave such rows out with --skip-unlabelled",
             fmt::format("or keep them as a label with --label-map '{}={}'", name,
                         name.empty() ? "NAME" : name),
             "where a case may have several labels or none, --label-separator splits the cells"});
      }
    }
    if (counts.empty()) throw Error(file_, "no row has a label", {"see --label-column"});
    const auto claim = [&](const std::string& name) {
      return std::tuple(!name.ends_with(".0"), counts.at(name), std::string_view(name));
    };
    for (const auto& entry : counts) {
      std::string& chosen = labels_.try_emplace(label_key(entry.first), entry.first).first->second;
      if (claim(entry.first) > claim(chosen)) chosen = entry.first;
    }
  }

  void refuse_joined(const LabelUse& use, const std::string& name) const {
    const auto is_own = [&](const auto& entry) { return entry.second == name; };
    if (std::ranges::any_of(options_.map, is_own) || std::ranges::count(options_.listed, name) > 0)
      return;
    for (const std::string_view separator : {",", ";", "|", "#", "+", "/", "\n", " "}) {
      const std::vector<std::string> parts = parts_of(name, separator);
      const auto is_label = [&](const std::string& part) {
        return labels_.contains(label_key(part));
      };
      if (separator == " " && !(expects_joined_ && std::ranges::all_of(parts, is_label))) continue;
      const bool is_usual = separator.find_first_of(",;|") == 0 && expects_joined_;
      if (parts.size() < 2 || (std::ranges::count_if(parts, is_label) < 2 && !is_usual)) continue;
      throw Error(
          use.first_as_gold, fmt::format("the label \"{}\" looks like several, joined", name),
          {fmt::format("if a case may have several, --label-separator '{}' splits such cells",
                       separator),
           fmt::format(
               "if it is a label of its own, list it in the task, or give --label-map '{0}={0}'",
               name)});
    }
  }

  // Where classes are named by digits, an answer such as 1 may be an id or a name.
  bool answers_are_ids() const {
    bool all_ids = true;
    bool all_names = true;
    bool differ = false;
    for (const LabelUse& use : uses_) {
      const std::string key = label_key(use.spelling);
      if (use.as_answer == 0 || !is_class_number(key)) continue;
      const std::optional<std::string> name = mapped_label(other_names_, key);
      const bool is_name = std::ranges::count(other_names_, key, &LabelMap::value_type::second) > 0;
      all_ids = all_ids && name;
      all_names = all_names && is_name;
      differ = differ || (name && labels_.contains(key) && is_class_number(label_key(*name)) &&
                          label_key(*name) != key);
    }
    if (!differ || !options_.predicted_map.empty()) return false;
    if (all_ids != all_names) return all_ids;
    throw Error(file_, "cannot tell whether the predictions are the classes' ids or their names",
                {"say which is which with --predicted-map FROM=TO, such as 2=2 if they are names"});
  }

  std::string label_answered(const std::string& spelling) const {
    const auto by_id = answers_are_ids_ ? mapped_label(other_names_, spelling) : std::nullopt;
    std::string name = options_.mapped_answer(by_id.value_or(spelling));
    for (const std::string& form :
         {name, options_.mapped_answer(without_marks(by_id.value_or(spelling)))}) {
      for (const std::string& each : {form, mapped_label(other_names_, form).value_or(form)}) {
        if (const auto found = labels_.find(label_key(each)); found != labels_.end())
          return found->second;
      }
    }
    if (is_class_number(name) && !by_id) return mapped_label(other_names_, name).value_or(name);
    return means_nothing(name) && name != "None" ? "" : name;
  }

  // Scores and the numbers of classes pass for labels, and would all be wrong.
  void refuse_another_vocabulary() const {
    Keys unanswered;
    for (const auto& entry : labels_) unanswered.insert(entry.first);
    Keys foreign;
    for (const auto& entry : settled_.answers) {
      const std::string key = label_key(entry.second);
      unanswered.erase(key);
      if (!key.empty() && !labels_.contains(key)) foreign.insert(key);
    }
    if (foreign.empty()) return;
    const auto is_word = [](const auto& entry) { return !is_class_number(entry.first); };
    const bool numbers_for_words = std::ranges::all_of(foreign, is_class_number) &&
                                   foreign.size() > 1 && std::ranges::any_of(labels_, is_word);
    const bool counted_from_zero =
        !unanswered.empty() && options_.predicted_map.empty() &&
        std::ranges::all_of(
            labels_, [](const auto& entry) { return parse_number(entry.first).has_value(); }) &&
        std::ranges::all_of(settled_.answers,
                            [&](const auto& entry) {
                              const std::optional<double> number =
                                  parse_number(label_key(entry.second));
                              return !number || (*number >= 0 && *number < labels_.size());
                            }) &&
        std::ranges::any_of(foreign, is_class_number);
    const bool shares_none = unanswered.size() == labels_.size();
    if (!shares_none && !numbers_for_words && !counted_from_zero) return;
    std::vector<std::string> gold;
    for (const auto& entry : labels_) gold.push_back(entry.second);
    Keys answers;
    for (const auto& entry : settled_.answers) answers.insert(entry.first);
    throw Error(file_,
                shares_none ? "no prediction is one of the gold labels"
                            : "the predictions seem to be numbered otherwise than the gold labels",
                {"gold labels: " + join_some(gold, 6),
                 "predictions: " + join_some(std::vector(answers.begin(), answers.end()), 6),
                 "say which is which with --predicted-map FROM=TO, or see --predicted-column"});
  }

  std::span<const LabelUse> uses_;
  const LabelOptions& options_;
  const LabelMap& other_names_;
  Place file_;
  bool expects_joined_;
  Keys gold_keys_;
  Keys vouched_;                               // By the task, the map or a prediction.
  std::map<std::string, std::string> labels_;  // By key.
  bool answers_are_ids_ = false;
  SettledLabels settled_;
};

}  // namespace

SettledLabels settle_labels(std::span<const LabelUse> uses, const LabelOptions& options,
                            const LabelMap& other_names, const std::string& file,
                            bool expects_joined) {
  return LabelSettler(uses, options, other_names, file, expects_joined).settle();
}

}  // namespace assay
