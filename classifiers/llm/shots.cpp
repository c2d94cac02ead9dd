#include "classifiers/llm/shots.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "classifiers/embedders/lexical_views.h"
#include "classifiers/embedders/sparse_index.h"
#include "classifiers/llm/prompt.h"
#include "classifiers/remote/tokens.h"
#include "corpus/label_sets.h"

namespace assay {
namespace {

constexpr std::int64_t most_shots = 10'000;
constexpr std::int64_t most_tokens_an_example = 1000;
constexpr std::int64_t tokens_around_an_example = 50;

// The first of each label, then the second of each, and so on. The examples come in a seeded order.
Shots::Picked balanced(std::span<const Example> examples, std::size_t count) {
  std::unordered_map<std::string, std::size_t> seen;
  std::vector<std::pair<std::size_t, std::uint32_t>> turns;
  turns.reserve(examples.size());
  for (std::uint32_t at = 0; at < examples.size(); ++at) {
    const std::string label(examples[at].label);
    std::size_t turn = SIZE_MAX;
    for (const std::string& member : label == empty_set ? std::vector{label} : members_of(label))
      turn = std::min(turn, seen[member]++);
    turns.emplace_back(turn, at);
  }
  std::ranges::sort(turns);
  Shots::Picked picked;
  for (std::size_t at = 0; at < std::min(count, turns.size()); ++at)
    picked.push_back(turns[at].second);
  return picked;
}

}  // namespace

struct Shots::Search {
  Search(std::span<const std::string_view> texts, const TextViews& text_views)
      : views(texts, text_views, 0), index(views.embed(texts)) {
    for (std::uint32_t row = 0; row < texts.size(); ++row) rows_of_text[texts[row]].push_back(row);
  }

  LexicalViews views;
  SparseIndex index;
  std::unordered_map<std::string_view, Picked> rows_of_text;
};

Shots::Shots(const Spec& spec, const Context& context)
    : context_(context),
      count_(spec.text("shots") == "all" ? most_shots
                                         : spec.integer("shots", 0, most_shots).value_or(0)),
      nearest_(spec.choice("pick", {"fixed", "nearest"}) == "nearest") {}

Shots::~Shots() = default;

void Shots::train(std::span<const Example> examples) {
  examples_ = examples;
  fixed_ = balanced(examples, count_);
  if (!nearest_) return;
  std::vector<std::string_view> texts;
  for (const Example& example : examples) texts.push_back(example.query.text);
  search_ = std::make_unique<Search>(texts, text_views(context_.task.preprocessing));
}

std::vector<Shots::Picked> Shots::pick(std::span<const Query> queries) const {
  if (!nearest_) return {queries.size(), fixed_};
  std::vector<std::string_view> texts;
  for (const Query& query : queries) texts.push_back(query.text);
  const SparseRows vectors = search_->views.embed(texts);
  std::vector<SparseQuery> searches;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    SparseQuery& search = searches.emplace_back(SparseQuery{&vectors.rows[at]});
    const auto twins = search_->rows_of_text.find(texts[at]);
    if (twins != search_->rows_of_text.end()) search.barred = twins->second;
  }
  std::vector<Picked> picks;
  for (const Matches& matches : search_->index.search(searches, {.count = fixed_.size()})) {
    const std::string_view text = texts[picks.size()];
    Picked& picked = picks.emplace_back();
    for (const Match& match : matches) picked.push_back(match.row);
    for (const std::uint32_t row : fixed_) {
      const bool is_new = std::ranges::find(picked, row) == picked.end();
      if (picked.size() < count_ && is_new && examples_[row].query.text != text)
        picked.push_back(row);
    }
    std::ranges::reverse(picked);  // The nearest stands next to the case.
  }
  return picks;
}

std::vector<const Example*> Shots::examples(const Picked& picked) const {
  std::vector<const Example*> shown;
  for (const std::uint32_t row : picked) shown.push_back(&examples_[row]);
  return shown;
}

std::string shot_text(const Example& example) {
  return shortened_to(example.query.text, most_tokens_an_example);
}

std::string written_shots(std::span<const Example* const> shots) {
  std::string text;
  for (const Example* shot : shots)
    text += fmt::format("Example:\n{}\nLabel: {}\n\n", fenced(shot_text(*shot)), shot->label);
  return text;
}

std::int64_t Shots::most_tokens(std::int64_t longest_text, std::int64_t around) const {
  for (const Example& example : examples_) {
    longest_text = std::max(longest_text, estimate_tokens(example.query.text));
  }
  return static_cast<std::int64_t>(count_ < most_shots ? count_ : fixed_.size()) *
         (std::min(longest_text, most_tokens_an_example) + tokens_around_an_example + around);
}

}  // namespace assay
