#include "harness/compare/changed_cases.h"

#include <algorithm>
#include <unordered_map>

#include "harness/import/tool_logs/tool_logs.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_listed = 1000;
constexpr std::size_t text_bytes = 500;

ChangedCases listing(std::vector<PairedRow> rows, const Pairing& pairing, const LoadedRun& b) {
  ChangedCases cases{rows.size()};
  const auto item_of = [&](const PairedRow& row) { return b.outcomes.rows[row.row_b].item; };
  const auto end = rows.begin() + std::min(rows.size(), most_listed);
  std::partial_sort(rows.begin(), end, rows.end(), [&](const PairedRow& x, const PairedRow& y) {
    return b.ids.size() > 0 ? b.ids[item_of(x)] < b.ids[item_of(y)] : item_of(x) < item_of(y);
  });
  for (auto row = rows.begin(); row != end; ++row) {
    cases.listed.push_back({case_id(b, item_of(*row)), pairing.labels[row->gold],
                            pairing.labels[row->a], pairing.labels[row->b]});
  }
  return cases;
}

void fill_texts(FixedAndBroken& changed, const LoadedRun& run) {
  std::unordered_map<std::string, ChangedCase*> wanted;
  for (ChangedCases* cases : {&changed.fixed, &changed.broken}) {
    for (ChangedCase& each : cases->listed) wanted.emplace(each.id, &each);
  }
  // A pipe cannot be read again.
  if (wanted.empty() ||
      (!run.source.is_in_memory() &&
       !std::filesystem::is_regular_file(run_address(run.source.predictions).file)))
    return;
  std::size_t number = 0;
  reread(run, [&](const Prediction& row) {
    ++number;
    const auto found = wanted.find(row.id.empty() ? std::to_string(number) : row.id);
    if (found == wanted.end()) return;
    const bool quotes = row.text.size() > text_bytes && !row.citations.empty();
    found->second->text =
        utf8_prefix(redact_keys(quotes ? row.citations.front() : row.text), text_bytes);
  });
}

}  // namespace

FixedAndBroken fixed_and_broken(const Pairing& pairing, const LoadedRun& a, const LoadedRun& b) {
  std::vector<PairedRow> fixed;
  std::vector<PairedRow> broken;
  const auto item_of = [&](const PairedRow& row) { return b.outcomes.rows[row.row_b].item; };
  for (auto start = pairing.rows.begin(), end = start; start != pairing.rows.end(); start = end) {
    std::ptrdiff_t right_a = 0;
    std::ptrdiff_t right_b = 0;
    for (; end != pairing.rows.end() && item_of(*end) == item_of(*start); ++end) {
      right_a += end->a == end->gold ? 1 : 0;
      right_b += end->b == end->gold ? 1 : 0;
    }
    const bool was_right = 2 * right_a > end - start;
    if (was_right == (2 * right_b > end - start)) continue;
    const auto example = std::ranges::find(start, end, was_right ? -1 : 1, &PairedRow::gain);
    (was_right ? broken : fixed).push_back(*example);
  }
  FixedAndBroken changed{listing(std::move(fixed), pairing, b),
                         listing(std::move(broken), pairing, b)};
  const LoadedRun& texts = b.totals.text_hashes.empty() ? a : b;
  if (!texts.totals.text_hashes.empty()) fill_texts(changed, texts);
  return changed;
}

}  // namespace assay
