#include "harness/monitor/text_shift.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

#include "harness/audit/marks.h"
#include "harness/metrics/estimate.h"

namespace assay {
namespace {

constexpr std::size_t fewest_of_a_topic = 5;
constexpr std::size_t examples_of_a_topic = 3;

// The mean surprise of each text's words, by how many of the reference's other texts have them.
std::vector<double> unfamiliarity(std::span<const MarkedCase> cases, std::size_t words) {
  std::vector<double> uses(words);
  for (const MarkedCase& each : cases) {
    for (const std::uint32_t word : each.marks) uses[word] += each.is_hit ? 0 : 1;
  }
  std::vector<double> scores;
  for (const MarkedCase& each : cases) {
    double sum = 0;
    for (const std::uint32_t word : each.marks)
      sum -= std::log(uses[word] - (each.is_hit ? 0 : 1) + 0.2);
    scores.push_back(ratio_or_zero(sum, each.marks.size()));
  }
  return scores;
}

class TopicFinder {
 public:
  TopicFinder(std::span<const std::string> reference, std::span<const std::string> now)
      : before_(reference.size()), now_(now) {
    for (const std::string& text : reference)
      cases_.push_back({word_marks(text, false, words_), false});
    for (const std::string& text : now) cases_.push_back({word_marks(text, false, words_), true});
    scores_ = unfamiliarity(cases_, words_.size());
  }

  TextShift shift() && {
    const Shift strange = excess_of_high_values(std::span(scores_).first(before_),
                                                std::span(scores_).subspan(before_));
    Shift rising;
    TextShift found;
    while (found.topics.size() < 5) {
      const std::vector<MarkExcess> words = marks_of_hits(cases_, fewest_of_a_topic);
      const double p =
          words.empty() ? 1 : std::min(1.0, words.size() * std::exp(words.front().log_p));
      rising.p = std::min(rising.p, found.topics.empty() ? p : 1);
      if (p > 0.05) break;
      const Topic& topic = found.topics.emplace_back(take_topic(words));
      rising.size += topic.share - topic.share_before;
    }
    if (Topic rest = unfamiliar_texts(); strange.p < 0.05 && rest.share > rest.share_before)
      found.topics.push_back(std::move(rest));
    const Shift& surer = strange.p < rising.p ? strange : rising;
    found.shift = {std::max(strange.p < 0.05 ? strange.size : surer.size, rising.size),
                   std::min(1.0, 2 * surer.p)};
    return found;
  }

 private:
  Topic topic_of(std::vector<std::size_t> members) const {
    const auto earlier =
        std::ranges::stable_partition(members, [&](std::size_t at) { return at >= before_; });
    Topic topic{{},
                ratio_or_zero(members.size() - earlier.size(), now_.size()),
                ratio_or_zero(earlier.size(), before_)};
    members.erase(earlier.begin(), earlier.end());
    for (const std::size_t at : members) {
      const std::string& text = now_[at - before_];
      if (topic.examples.size() < examples_of_a_topic &&
          std::ranges::count(topic.examples, text) == 0)
        topic.examples.push_back(text);
    }
    return topic;
  }

  // The texts with the first of these words, which then count for no other.
  Topic take_topic(std::span<const MarkExcess> rising) {
    std::vector<std::size_t> members;
    for (std::size_t at = 0; at < cases_.size(); ++at) {
      if (cases_[at].has(rising.front().mark)) members.push_back(at);
    }
    Topic topic = topic_of(members);
    for (const MarkExcess& word : rising) {
      const std::size_t within = std::ranges::count_if(
          members, [&](std::size_t at) { return at >= before_ && cases_[at].has(word.mark); });
      if (topic.words.size() < 5 && word.log_p < std::log(0.01) && 2 * within > word.hits)
        topic.words.emplace_back(words_[word.mark]);
    }
    for (const std::size_t at : members) cases_[at].marks.clear();
    return topic;
  }

  // Those that are stranger than 19 in 20 of the reference's.
  Topic unfamiliar_texts() const {
    std::vector<double> usual(scores_.begin(),
                              scores_.begin() + static_cast<std::ptrdiff_t>(before_));
    std::ranges::sort(usual, std::greater());
    std::vector<std::size_t> members;
    for (std::size_t at = 0; at < cases_.size(); ++at) {
      if (!cases_[at].marks.empty() && scores_[at] > usual[before_ / 20]) members.push_back(at);
    }
    const auto weight = [&](std::size_t at) {
      return (scores_[at] - usual[before_ / 2]) * std::sqrt(cases_[at].marks.size());
    };
    std::ranges::stable_sort(members, std::greater(), weight);
    return topic_of(members);
  }

  std::size_t before_;
  std::span<const std::string> now_;
  NameTable words_;
  std::vector<MarkedCase> cases_;  // The reference's, then those of now, which are the hits.
  std::vector<double> scores_;
};

}  // namespace

TextShift shift_of_texts(std::span<const std::string> reference, std::span<const std::string> now) {
  return TopicFinder(reference, now).shift();
}

}  // namespace assay
