#include "harness/audit/marks.h"

#include <string>

#include "corpus/tools/wording.h"
#include "harness/metrics/two_samples.h"
#include "support/text/text.h"

namespace assay {

std::vector<std::uint32_t> word_marks(std::string_view text, bool pairs, NameTable& names) {
  std::vector<std::uint32_t> marks;
  std::string last;
  for_each_word(comparable_form(text, false), [&](std::string_view word) {
    if (std::ranges::all_of(word, is_digit)) return last.clear();
    marks.push_back(names.add(word));
    if (pairs && !last.empty())
      marks.push_back(names.add(last.append(is_unspaced(word) ? "" : " ").append(word)));
    last = word;
  });
  std::ranges::sort(marks);
  marks.erase(std::ranges::unique(marks).begin(), marks.end());
  return marks;
}

std::vector<MarkExcess> marks_of_hits(std::span<const MarkedCase> cases, std::size_t fewest) {
  std::vector<MarkExcess> found;
  for (const MarkedCase& each : cases) {
    if (!each.marks.empty() && each.marks.back() >= found.size())
      found.resize(each.marks.back() + 1);
    for (const std::uint32_t mark : each.marks)
      found[mark] = {mark, found[mark].cases + 1, found[mark].hits + (each.is_hit ? 1 : 0)};
  }
  std::erase_if(found, [&](const MarkExcess& each) { return each.cases < fewest; });
  const std::size_t hits = std::ranges::count(cases, true, &MarkedCase::is_hit);
  for (MarkExcess& each : found)
    each.log_p = log_fisher_p(each.hits, each.cases, hits, cases.size());
  std::ranges::stable_sort(found, {}, &MarkExcess::log_p);
  return found;
}

}  // namespace assay
