#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "classifiers/tokenisers/character_map.h"
#include "classifiers/tokenisers/characters.h"
#include "classifiers/tokenisers/subwords.h"
#include "support/hash.h"

namespace assay {
namespace {

constexpr std::string_view space_mark = "\u2581";
constexpr double unknown_penalty = 10;
constexpr std::size_t most_normalisers = 4;
constexpr std::size_t longest_replacement = 8;

using Normaliser = std::function<void(std::string& text)>;

Normaliser replacer(const TokeniserFiles& read, const Json& step) {
  const Json& pattern = member_of(step, "pattern");
  const std::string literal = text_in(pattern, "String");
  const auto search = std::make_shared<const RE2>(
      literal.empty() ? text_in(pattern, "Regex") : RE2::QuoteMeta(literal), RE2::Quiet);
  const std::string content = text_in(step, "content");
  if (!search->ok() || content.size() > longest_replacement || content.find('\\') != content.npos) {
    throw read.unknown_step(step);
  }
  return [=](std::string& text) { RE2::GlobalReplace(&text, *search, content); };
}

Normaliser normaliser_for(const TokeniserFiles& read, const Json& step) {
  const std::string type = text_in(step, "type");
  if (type == "Replace") return replacer(read, step);
  if (type == "Strip") {
    return [start = flag_in(step, "strip_left", false),
            end = flag_in(step, "strip_right", false)](std::string& text) {
      if (start) text = std::string(without_white_start(text));
      if (end) text.resize(without_white_end(text).size());
    };
  }
  if (type != "Precompiled") throw read.unknown_step(step);
  std::optional<CharacterMap> map =
      CharacterMap::from_base64(text_in(step, "precompiled_charsmap"));
  if (!map) throw read.damaged("its precompiled_charsmap is cut short or garbled");
  return [known = std::move(*map)](std::string& text) { text = known.apply(text); };
}

// SentencePiece's: of all the ways to cut a word up, the one whose pieces are likeliest.
class Unigram final : public Subwords {
 public:
  Unigram(const TokeniserFiles& read, const Pieces& pieces)
      : pieces_(pieces),
        scores_(read.scores),
        unknown_(static_cast<std::int32_t>(count_in(read.model(), "unk_id"))) {
    if (!member_of(read.model(), "unk_id").is_number_unsigned() || unknown_ < 0 ||
        unknown_ >= std::ssize(scores_)) {
      throw read.damaged("its unk_id is none of its pieces");
    }
    unknown_score_ = std::ranges::min(scores_) - unknown_penalty;
    for (const Json& step : read.steps_of("normalizer")) {
      if (normalisers_.size() == most_normalisers) throw read.unknown_step(step);
      normalisers_.push_back(normaliser_for(read, step));
    }
    read_word_steps(read);
    Sha256 digest;
    digest.add({reinterpret_cast<const char*>(scores_.data()), scores_.size() * sizeof(double)});
    digest.add(dump_json(member_of(read.steps, "normalizer")));
    settings_ = fmt::format("unigram {} {} {} {}", unknown_, splits_at_white_, marks_starts_,
                            digest.finish());
  }

  std::string normalised(std::string_view text) const override {
    std::string normal(text);
    for (const Normaliser& normalise : normalisers_) normalise(normal);
    return normal;
  }

  void add_ids(std::string_view text, bool is_first, TokenIds& ids) const override {
    const bool marks_all = marks_starts_ == "always";
    bool needs_mark = marks_all || (marks_starts_ == "first" && is_first);
    std::string word;
    for (std::string_view rest = text; !rest.empty();) {
      const auto [character, bytes] = first_character(rest);
      const std::string_view spelled = rest.substr(0, bytes);
      rest.remove_prefix(bytes);
      if (splits_at_white_ && is_white(character)) {
        add_word(std::exchange(word, {}), ids);
        needs_mark = marks_all;
      } else if (character == ' ' || spelled == space_mark) {
        add_word(std::exchange(word, space_mark), ids);
      } else {
        if (word.empty() && needs_mark) word = space_mark;
        word += spelled;
      }
    }
    add_word(word, ids);
  }

  bool continues_a_word(std::string_view piece) const override {
    return !piece.starts_with(space_mark);
  }

  std::string settings() const override { return settings_; }

 private:
  // The best way to reach a place in a word, by its last piece.
  struct Reach {
    double score = 0;
    std::size_t from = SIZE_MAX;
    std::int32_t id = 0;
  };

  void read_word_steps(const TokeniserFiles& read) {
    std::vector<Json> steps = read.steps_of("pre_tokenizer");
    splits_at_white_ = !steps.empty() && text_in(steps.front(), "type") == "WhitespaceSplit";
    if (splits_at_white_) steps.erase(steps.begin());
    if (steps.size() != 1 || text_in(steps.front(), "type") != "Metaspace" ||
        text_in(steps.front(), "replacement") != space_mark ||
        !flag_in(steps.front(), "split", true) || flag_in(read.model(), "byte_fallback", false)) {
      throw read.files.unsupported("its Unigram tokeniser is not of XLM-RoBERTa's kind");
    }
    marks_starts_ = text_in(steps.front(), "prepend_scheme");
    if (marks_starts_.empty()) marks_starts_ = "always";
    if (!flag_in(steps.front(), "add_prefix_space", true)) marks_starts_ = "never";
  }

  void add_word(std::string_view word, TokenIds& ids) const {
    std::vector<Reach> best(word.size() + 1);
    for (std::size_t from = 0; from < word.size();) {
      const auto offer = [&](std::size_t size, std::int32_t id, double score) {
        Reach& reach = best[from + size];
        score += best[from].score;
        if (reach.from == SIZE_MAX || score > reach.score) reach = {score, from, id};
      };
      const std::size_t first = first_character(word.substr(from)).bytes;
      const std::size_t most = std::max(first, std::min(pieces_.longest(), word.size() - from));
      for (std::size_t size = first; size <= most;) {
        const std::optional<std::int32_t> id = pieces_.find(word.substr(from, size));
        if (id && *id < std::ssize(scores_)) {
          offer(size, *id, scores_[*id]);
        } else if (size == first) {
          offer(size, unknown_, unknown_score_);
        }
        size += from + size < word.size() ? first_character(word.substr(from + size)).bytes : 1;
      }
      from += first;
    }
    const std::size_t before = ids.size();
    for (std::size_t at = word.size(); at > 0; at = best[at].from) {
      const bool repeats_unknown =
          best[at].id == unknown_ && ids.size() > before && ids.back() == unknown_;
      if (!repeats_unknown) ids.push_back(best[at].id);
    }
    std::reverse(ids.begin() + static_cast<std::ptrdiff_t>(before), ids.end());
  }

  const Pieces& pieces_;
  std::vector<double> scores_;
  std::int32_t unknown_;
  double unknown_score_ = 0;
  std::vector<Normaliser> normalisers_;
  bool splits_at_white_ = false;
  std::string marks_starts_;  // "always", "first" or "never": where no space stands before a word.
  std::string settings_;
};

}  // namespace

std::unique_ptr<Subwords> unigram(const TokeniserFiles& read, const Pieces& pieces) {
  return std::make_unique<Unigram>(read, pieces);
}

}  // namespace assay
