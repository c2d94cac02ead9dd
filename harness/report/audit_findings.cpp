#include "harness/report/audit_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/report/numbers.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t few_units = 10;
constexpr std::size_t lopsided = 5;  // The commonest label over the rarest.
constexpr double weak_agreement = 0.7;

struct Findings {
  Page& page;

  void say(const std::string& text, Tone tone = Tone::plain) const {
    page.paragraph(text, tone, 2);
  }
};

std::size_t cases_in(const std::vector<Cases>& sets) {
  std::size_t count = 0;
  for (const Cases& set : sets) count += set.size();
  return count;
}

std::string plus_or_minus(double margin) { return fmt::format("±{:.1f} points", 100 * margin); }

void conclude(const Audit& audit, Page& page) {
  const std::string subject =
      fmt::format("{} ({}, {})", audit.corpus->name, counted(audit.corpus->cases.size(), "case"),
                  counted(audit.labels.size(), "label"));
  if (!audit.leaks.empty()) {
    page.paragraph(subject + " leaks: a classifier that learns may score too high on it.",
                   Tone::bad);
  } else if (!audit.conflicts.empty()) {
    page.paragraph(subject + " contradicts itself: no classifier can get it all right.", Tone::bad);
  } else {
    page.paragraph(
        subject + (audit.has_sides ? " has no leak and no conflict." : " has no conflict."),
        Tone::good);
  }
  page.gap();
}

void tell_leaks(const Audit& audit, const Findings& out) {
  if (!audit.has_sides)
    out.say("Leaks: there is no split to cross. --train CORPUS checks against another corpus.",
            Tone::faint);
  if (audit.leaked.empty()) return;
  std::vector<std::string> ways;
  for (const auto& [by, words] : {std::pair{Leak::By::same_text, "the same text"},
                                  {Leak::By::near_text, "nearly the same text"},
                                  {Leak::By::group, "a shared group"}}) {
    const std::size_t count = std::ranges::count(audit.leaked, by, &LeakedCase::by);
    if (count > 0) ways.push_back(fmt::format("{} by {}", with_commas(count), words));
  }
  const std::size_t scored = std::ranges::count_if(audit.leaked, [&](const LeakedCase& leak) {
    return audit.precision.scored_on != "test" || leak.held_out->split == Split::test;
  });
  out.say(fmt::format("Leaks: {} ({}). That is {} of what is scored.",
                      counted(audit.leaked.size(), "held-out case"), join(ways, ", "),
                      percent(ratio_or_zero(scored, audit.precision.cases))),
          Tone::bad);
}

void tell_duplicates(const Audit& audit, const Findings& out) {
  if (!audit.conflicts.empty()) {
    out.say(fmt::format("Conflicts: {} with more than one label.",
                        counted(audit.conflicts.size(), "text")),
            Tone::bad);
  }
  const std::vector<Cases> sets = undeclared_duplicates(audit);
  if (sets.empty()) {
    out.say("Duplicates: none outside a group.", Tone::faint);
  } else {
    const std::size_t spare = cases_in(sets) - sets.size();
    out.say(fmt::format(
        "Duplicates: {} of equal or nearly equal texts; keeping one of each would drop {} ({}).{}",
        counted(sets.size(), "set"), counted(spare, "case"),
        percent(ratio_or_zero(spare, audit.corpus->cases.size())),
        audit.near_conflicts.empty() ? ""
                                     : fmt::format(" Near copies differ in their labels in {}.",
                                                   counted(audit.near_conflicts.size(), "set"))));
  }
  if (audit.empty.empty()) return;
  std::vector<std::string> ids;
  for (const Case* item : audit.empty) ids.push_back(item->id);
  out.say(fmt::format("Empty: {} with no text ({}). Check the text column, or drop them.",
                      counted(ids.size(), "case"), join_some(ids, 3)));
}

void tell_labels(const Audit& audit, const Findings& out) {
  if (!audit.label_check || audit.label_check->judged == 0) {
    out.say("Labels: not checked" +
                (audit.label_check ? ", as " + audit.label_check->why_none : "") + ".",
            Tone::faint);
    return;
  }
  const LabelCheck& check = *audit.label_check;
  std::string text =
      fmt::format("Labels: the model ({}) prefers another label for {} of {}.", check.source,
                  with_commas(check.disputed), counted(check.judged, "case"));
  if (1 - ratio_or_zero(check.disputed, check.judged) < weak_agreement) {
    text += " It is too weak here for that to say much; try another with -c.";
  } else if (check.disputed > 0) {
    text += " Many of those will be its own mistakes.";
  }
  if (const std::size_t left = audit.corpus->cases.size() - check.judged; left > 0) {
    text += fmt::format(" It gave no opinion on {}.", counted(left, "case"));
  }
  out.say(text);
}

void tell_giveaways(const Giveaways& giveaways, const Findings& out) {
  const std::size_t words = std::ranges::count(giveaways.found, "word", &Giveaway::source);
  if (giveaways.found.empty()) {
    out.say(fmt::format("Giveaways: none that {} can prove.",
                        counted(giveaways.units, "independent case")),
            Tone::faint);
  } else {
    out.say(fmt::format("Giveaways: {} nearly always with one label, {} of them outside the text.",
                        counted(giveaways.found.size(), "clue"),
                        with_commas(giveaways.found.size() - words)));
  }
}

void tell_balance(const Audit& audit, const Findings& out) {
  const auto [rarest, commonest] = std::ranges::minmax_element(
      audit.labels, {}, [](const auto& label) { return label.second.cases; });
  std::vector<std::string> thin;
  for (const auto& [label, balance] : audit.labels) {
    if (balance.units < few_units) thin.push_back(label);
  }
  std::string text = fmt::format(
      "Balance: always answering \"{}\" is right for {} of the corpus.", commonest->first,
      percent(ratio_or_zero(commonest->second.cases, audit.corpus->cases.size())));
  if (commonest->second.cases >= lopsided * rarest->second.cases) {
    text += fmt::format(" It has {} to {} for \"{}\", so read macro-F1 beside accuracy.",
                        counted(commonest->second.cases, "case"), with_commas(rarest->second.cases),
                        rarest->first);
  }
  if (!thin.empty())
    text += fmt::format(" Under {} cases or groups: {}.", few_units, join_some(thin, 5));
  if (!audit.untrained_labels.empty())
    text += fmt::format(" Scored but never trained on: {}.", join_some(audit.untrained_labels, 5));
  if (!audit.unscored_labels.empty())
    text += fmt::format(" Trained on but never scored: {}.", join_some(audit.unscored_labels, 5));
  out.say(text);
}

void tell_precision(const CorpusPrecision& precision, const Findings& out) {
  const bool grouped = precision.units < precision.cases;
  const auto size = [&](std::size_t cases, std::size_t units) {
    return counted(cases, "case") + (grouped ? " in " + counted(units, "group") : "");
  };
  out.say(fmt::format(
      "Size: on {}{}, an accuracy would read {}, or {}{}. A margin of {} takes {}. The recall of "
      "\"{}\", the rarest label there, is known to {}.",
      precision.scored_on == "all" ? "" : "the " + precision.scored_on + " split's ",
      size(precision.cases, precision.units), percent(precision.interval),
      plus_or_minus(margin_of(precision.interval)),
      grouped ? ", if a group is right or wrong as a whole" : "",
      plus_or_minus(precision.wanted_margin), size(precision.cases_needed, precision.units_needed),
      precision.rarest_label, plus_or_minus(margin_of(precision.rarest_interval))));
}

}  // namespace

std::vector<Cases> undeclared_duplicates(const Audit& audit) {
  std::vector<Cases> sets = audit.duplicates;
  std::erase_if(sets, is_one_group);
  return sets;
}

void render_findings(const Audit& audit, Page& page) {
  conclude(audit, page);
  const Findings out{page};
  tell_leaks(audit, out);
  tell_duplicates(audit, out);
  tell_labels(audit, out);
  tell_giveaways(audit.giveaways, out);
  tell_balance(audit, out);
  tell_precision(audit.precision, out);
}

}  // namespace assay
