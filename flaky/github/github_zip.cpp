#include "flaky/github/github_zip.h"

#include <map>
#include <utility>
#include <vector>

#include "corpus/logs/excerpt.h"
#include "corpus/logs/zip.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// GitHub cuts a job's name in the zip at about 90 characters; this is without its punctuation.
constexpr std::size_t shortest_cut_name = 60;

// GitHub drops or replaces what a file's name cannot hold.
std::string bare(std::string name) {
  std::erase_if(name, [](char c) {
    return std::string_view(R"(/\:<>|*?" _)").find(c) != std::string_view::npos;
  });
  return name;
}

bool names_job(const std::string& in_zip, const std::string& job) {
  const std::string name = bare(in_zip);
  return name == bare(job) || (name.size() >= shortest_cut_name && bare(job).starts_with(name));
}

// "3_build" is 3 and "build".
std::pair<double, std::string> numbered(const std::string& stem) {
  const std::size_t bar = stem.find('_');
  const std::optional<double> number = parse_number(stem.substr(0, bar));
  if (!number || bar == std::string::npos) return {0, stem};
  return {*number, stem.substr(bar + 1)};
}

std::string unpacked_text(ZipEntry entry, std::size_t& total, const std::string& origin,
                          const Limits& limits) {
  const std::unique_ptr<ByteSource> source = decode_text(std::move(entry.bytes), "", TextKind::log);
  std::vector<char> buffer(1 << 16);
  std::string text;
  while (const std::size_t size = source->read(buffer)) {
    total += size;
    if (total > limits.case_bytes) throw case_too_large({origin}, "the job's log", limits);
    text.append(buffer.data(), size);
  }
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

}  // namespace

std::optional<std::string> excerpt_job_in_zip(const Path& zip, const std::string& origin,
                                              const std::string& job, const Limits& limits) {
  std::optional<std::string> log;
  std::map<double, std::string> steps;
  std::size_t step_bytes = 0;
  read_zip(*open_bytes(zip, limits), origin, limits, [&](ZipEntry entry) {
    const Path path = entry.name;
    const auto [number, name] = numbered(path.stem().string());
    if (path.has_parent_path()) {
      if (!log && number > 0 && names_job(path.parent_path().string(), job)) {
        steps[number] = unpacked_text(std::move(entry), step_bytes, origin, limits);
      }
    } else if (names_job(name, job) && (!log || log->find("##[error]") == std::string::npos)) {
      // Of two jobs with one name, the one that failed.
      std::size_t bytes = 0;
      log = unpacked_text(std::move(entry), bytes, origin, limits);
    }
  });
  if (!log && steps.empty()) return std::nullopt;
  if (!log) {
    log.emplace();
    for (const auto& [number, text] : steps) *log += text;
  }
  return excerpt_log(*log, {.limits = limits});
}

}  // namespace assay::flaky
