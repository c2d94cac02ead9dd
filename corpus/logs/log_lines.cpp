#include "corpus/logs/log_lines.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t most_lines = 32;

// Whether the group that `opening` begins is whole, and is the runner's own listing.
bool lists_a_script(std::string_view log, std::string_view opening) {
  const std::string_view rest = log.substr(opening.data() + opening.size() - log.data());
  const std::string_view group = rest.substr(0, rest.find("\n##["));
  return group.find("\nshell: ") != std::string_view::npos &&
         group.find("\n[... ") == std::string_view::npos;
}

}  // namespace

std::vector<ExcerptLine> lines_of_log(std::string_view log) {
  std::vector<ExcerptLine> lines;
  bool in_script = false;  // GitHub lists a step's commands, unmarked, before it runs them.
  for (const std::string_view line : split(log, '\n')) {
    if (trim(line).empty()) continue;
    in_script = line.starts_with("##[group]Run ") ? lists_a_script(log, line)
                                                  : in_script && !line.starts_with("##[");
    const Signal signal = in_script ? Signal::command : signal_of(line);
    if (signal == Signal::retry && !lines.empty() && is_specific(lines.back().signal)) {
      lines.back().signal = Signal::retry;
    }
    lines.push_back({trim(line), signal});
  }
  return lines;
}

bool may_be_a_cause(const ExcerptLine& line) {
  return line.signal != Signal::command && line.signal != Signal::warning &&
         line.signal != Signal::retry && !tells_of_a_pass(line.text);
}

std::vector<ExcerptLine> possible_causes(const std::vector<ExcerptLine>& lines) {
  std::vector<ExcerptLine> possible;
  std::ranges::copy_if(lines, std::back_inserter(possible), may_be_a_cause);
  return possible;
}

std::vector<ExcerptLine> lines_at_failures(const std::vector<ExcerptLine>& possible) {
  const auto any_within = [&](std::size_t at, std::size_t above, std::size_t below, Signal least) {
    return std::any_of(possible.begin() + (at - std::min(at, above)),
                       possible.begin() + std::min(at + below + 1, possible.size()),
                       [&](const ExcerptLine& line) { return line.signal >= least; });
  };
  const bool named = std::ranges::any_of(possible, is_specific, &ExcerptLine::signal);
  std::vector<ExcerptLine> kept;
  std::unordered_set<std::string_view> seen;
  for (std::size_t at = 0; at < possible.size(); ++at) {
    // Where no line is known to name a failure, it may stand above an exit code, or at the end.
    const bool beside = named ? any_within(at, 2, 1, Signal::failure)
                              : any_within(at, 0, 3, Signal::generic) || at + 3 >= possible.size();
    if ((beside || possible[at].signal != Signal::none) && seen.insert(possible[at].text).second) {
      kept.push_back(possible[at]);
    }
  }
  if (kept.size() > most_lines) {
    kept.erase(kept.begin() + most_lines / 2, kept.end() - most_lines / 2);
  }
  return kept;
}

}  // namespace assay
