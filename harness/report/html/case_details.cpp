#include "harness/report/html/case_details.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "corpus/label_sets.h"
#include "harness/import/each_row.h"
#include "support/hash.h"

namespace assay {
namespace {

constexpr std::size_t likeliest_shown = 5;

double to_four_places(double value) { return std::round(value * 1e4) / 1e4; }

// Empty if there is nothing to tell. `other_text` says that the run was shown another than the
// case's.
std::string answer_json(const Prediction& row, bool with_text, bool other_text) {
  Json answer = Json::object();
  const auto add = [&](const char* key, const auto& value) {
    if (with_text && !value.empty()) answer[key] = value;
  };
  if (other_text) add("text", row.text);
  add("explanation", row.explanation);
  add("citations", row.citations);
  add("dropped", row.dropped_citations);
  add("reply", row.raw_reply);
  if (row.error) answer["error"] = with_text ? row.error->message : row.error->kind;
  Probabilities likeliest = row.probabilities;
  std::ranges::stable_sort(likeliest, std::greater(), &Probabilities::value_type::second);
  likeliest.resize(std::min(likeliest.size(), likeliest_shown));
  for (const auto& [label, chance] : likeliest) {
    answer["probabilities"].push_back(Json::array({label, to_four_places(chance)}));
  }
  for (const Neighbour& near : row.neighbours) {
    answer["neighbours"].push_back(
        Json::array({near.id, label_words(near.label), to_four_places(near.similarity)}));
  }
  return answer.empty() ? "" : dump_json(answer);
}

struct Part {
  std::size_t bytes = 0;
  bool kept = false;
};

struct CaseParts {
  Part text;
  Part answers;
  std::uint64_t text_hash = 0;
  bool text_written = false;

  bool has_other_text(const Prediction& row) const {
    return !row.text.empty() && stable_hash(row.text) != text_hash;
  }
};

template <typename Take>
void for_each_answer(const CaseTable& table, const Take& take) {
  for (std::size_t run = 0; run < table.runs().size(); ++run) {
    std::size_t at = 0;
    for_each_row(*table.runs()[run], [&](const Prediction& row, const Outcome& outcome) {
      take(run, table.case_of(run, outcome), table.place_of(run, at++), row);
    });
  }
}

void choose_within(std::size_t budget, const std::vector<bool>& mistaken,
                   std::vector<CaseParts>& cases) {
  const auto keep = [&](Part& part) {
    if (part.kept || part.bytes > budget) return;
    budget -= part.bytes;
    part.kept = true;
  };
  for (std::size_t at = 0; at < cases.size(); ++at) {
    if (mistaken[at]) keep(cases[at].text);
    if (mistaken[at] && cases[at].text.kept) keep(cases[at].answers);
  }
  for (CaseParts& parts : cases) keep(parts.text);
  for (CaseParts& parts : cases) keep(parts.answers);
}

}  // namespace

CaseDetails gather_details(const CaseTable& table, std::size_t budget, bool with_text) {
  CaseDetails details;
  details.invented.resize(table.runs().size());
  std::vector<CaseParts> cases(table.size());
  for_each_answer(
      table, [&](std::size_t run, std::uint32_t at, std::uint32_t place, const Prediction& row) {
        CaseParts& parts = cases[at];
        if (with_text && parts.text.bytes == 0) {
          parts.text.bytes = row.text.size();
          parts.text_hash = stable_hash(row.text);
        }
        parts.answers.bytes += answer_json(row, with_text, parts.has_other_text(row)).size();
        if (!row.dropped_citations.empty()) details.invented[run].push_back(place);
      });
  choose_within(budget, table.mistaken(), cases);

  std::map<std::string, std::string> members;
  const auto add = [&](const std::string& block, std::uint32_t key, const std::string& json) {
    if (json.empty()) return;
    std::string& text = members[block];
    text += fmt::format("{}\"{}\":{}", text.empty() ? '{' : ',', key, json);
  };
  for_each_answer(
      table, [&](std::size_t run, std::uint32_t at, std::uint32_t place, const Prediction& row) {
        CaseParts& parts = cases[at];
        const bool gives_text = with_text && parts.text.kept && !row.text.empty();
        if (gives_text && !std::exchange(parts.text_written, true)) {
          add(fmt::format("texts-{}", at / cases_a_block), at, dump_json(row.text));
        }
        if (!parts.answers.kept) return;
        add(fmt::format("answers-{}-{}", run, at / cases_a_block), place,
            answer_json(row, with_text, parts.has_other_text(row)));
      });
  for (auto& [name, text] : members) details.blocks.push_back({name, std::move(text) + '}'});
  for (const CaseParts& parts : cases) {
    details.texts_left_out += parts.text.kept ? 0 : 1;
    details.answers_left_out += parts.answers.kept ? 0 : 1;
  }
  return details;
}

}  // namespace assay
