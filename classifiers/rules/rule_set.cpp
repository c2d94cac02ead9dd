#include "classifiers/rules/rule_set.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace assay {
namespace {

// Each rule, and after them each discount, has a group of patterns for each of these.
enum Part : std::uint8_t {
  pattern,
  unless,
  with,
  without,
  parts,
  away_from = with,
  fence = without
};

std::size_t group_of(std::size_t owner, Part part) { return owner * parts + part; }

std::vector<Patterns> pattern_groups(const RuleFile& file) {
  std::vector<Patterns> groups;
  for (const Rule& rule : file.rules) {
    groups.insert(groups.end(), {rule.patterns, rule.unless, rule.with, rule.without});
  }
  for (const Discount& discount : file.discounts) {
    groups.insert(groups.end(),
                  {discount.patterns, discount.unless, discount.away_from, discount.fence});
  }
  return groups;
}

bool is_among(const std::vector<std::string>& labels, const Rule& rule) {
  return std::ranges::count(labels, rule.label) + std::ranges::count(labels, rule.verdict) > 0;
}

bool matches_with_no_exception(SearchedText& text, std::size_t line, std::size_t owner) {
  return text.matches(line, group_of(owner, pattern)) &&
         !text.matches(line, group_of(owner, unless));
}

// The end of the text is as good as a match, since a failure often ends it.
bool is_away(SearchedText& text, std::size_t line, std::size_t owner, std::size_t reach) {
  if (text.matches(line, group_of(owner, unless))) return false;
  for (const bool downwards : {true, false}) {
    for (std::size_t step = 0; step <= (downwards ? reach : std::min(reach, line)); ++step) {
      const std::size_t at = downwards ? line + step : line - step;
      if (at == text.line_count() || text.matches(at, group_of(owner, away_from))) return false;
      if (step > 0 && text.matches(at, group_of(owner, fence))) break;
    }
  }
  return true;
}

}  // namespace

RuleSet::RuleSet(RuleFile file) : file_(std::move(file)), patterns_(pattern_groups(file_)) {}

// The rule that has the candidate as a `pattern`, if one has.
std::optional<std::size_t> RuleSet::rule_led_by(int candidate) const {
  const std::size_t group = patterns_.group_of(candidate);
  const std::size_t owner = group / parts;
  if (owner >= file_.rules.size() || group != group_of(owner, pattern)) return std::nullopt;
  return owner;
}

bool RuleSet::holds(SearchedText& text, std::size_t line, std::size_t rule) const {
  return matches_with_no_exception(text, line, rule) &&
         (file_.rules[rule].without.empty() || !text.last_line_matching(group_of(rule, without))) &&
         (file_.rules[rule].with.empty() || text.last_line_matching(group_of(rule, with)));
}

bool RuleSet::is_overridden(SearchedText& text, std::size_t line, const Rule& rule) const {
  return std::ranges::any_of(text.candidates(line), [&](int candidate) {
    const std::optional<std::size_t> other = rule_led_by(candidate);
    return other && is_among(file_.rules[*other].overrides, rule) && holds(text, line, *other);
  });
}

// The smallest factor that reaches the line.
double RuleSet::discount(SearchedText& text, std::size_t line, const Rule& rule) const {
  double factor = 1;
  for (std::size_t index = 0; index < file_.discounts.size(); ++index) {
    const Discount& discount = file_.discounts[index];
    if (!discount.labels.empty() && !is_among(discount.labels, rule)) continue;
    if (!discount.away_from.empty()) {
      if (discount.factor < factor &&
          is_away(text, line, file_.rules.size() + index, discount.reach))
        factor = discount.factor;
      continue;
    }
    const std::size_t last = line + std::min(discount.before, text.line_count() - 1 - line);
    for (std::size_t below = line; below <= last && discount.factor < factor; ++below) {
      if (matches_with_no_exception(text, below, file_.rules.size() + index))
        factor = discount.factor;
    }
  }
  return factor;
}

// From the last line up, so that a rule that has counted in full need not be tried again.
std::vector<RuleMatch> RuleSet::match(std::string_view whole) const {
  SearchedText text(whole, patterns_);
  std::vector<RuleMatch> best(file_.rules.size());
  for (std::size_t line = text.line_count(); line-- > 0;) {
    std::optional<std::size_t> tried;
    for (const int candidate : text.candidates(line)) {
      const std::optional<std::size_t> index = rule_led_by(candidate);
      if (!index || std::exchange(tried, index) == index) continue;
      const Rule& rule = file_.rules[*index];
      if (best[*index].weight >= rule.weight) continue;
      if (!holds(text, line, *index) || is_overridden(text, line, rule)) continue;
      const double weight = rule.weight * discount(text, line, rule);
      if (weight <= best[*index].weight) continue;
      best[*index] = {&rule, weight, text.line(line)};
      if (rule.with.empty()) continue;
      best[*index].context = text.last_line_matching(group_of(*index, with)).value_or("");
    }
  }
  std::erase_if(best, [](const RuleMatch& match) { return match.rule == nullptr; });
  std::ranges::stable_sort(best, std::greater{}, &RuleMatch::weight);
  return best;
}

}  // namespace assay
