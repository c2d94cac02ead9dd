#include "cli/cache/cache_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "support/text/iso_time.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

std::string age_in_words(std::int64_t seconds) {
  const std::size_t minutes = std::max<std::int64_t>(seconds, 0) / 60;
  if (minutes < 120) return fmt::format("{} min", minutes);
  return minutes / 60 < 48 ? fmt::format("{} h", minutes / 60) : counted(minutes / 60 / 24, "day");
}

Table cache_table(const std::vector<CacheShare>& shares, std::int64_t now) {
  Table table{
      {name_column("part"), name_column("of"), {"entries"}, {"size"}, {"oldest"}, {"newest"}}};
  for (const CacheShare& share : shares) {
    const bool unnamed = share.name.empty() && share.part != CachePart::digests;
    table.rows.push_back({name_of(share.part), unnamed ? "(not recorded)" : share.name,
                          with_commas(share.entries), describe_size(share.bytes),
                          age_in_words(now - share.oldest), age_in_words(now - share.newest)});
  }
  return table;
}

Json cache_shares_json(const std::vector<CacheShare>& shares) {
  Json list = Json::array();
  for (const CacheShare& share : shares) {
    list.push_back({{"part", name_of(share.part)},
                    {"name", share.name.empty() ? Json() : Json(share.name)},
                    {"entries", share.entries},
                    {"bytes", share.bytes},
                    {"oldest", iso_time(static_cast<double>(share.oldest))},
                    {"newest", iso_time(static_cast<double>(share.newest))}});
  }
  return list;
}

std::vector<std::string> foreign_names(const CacheContents& contents) {
  std::vector<std::string> names;
  names.reserve(contents.files.foreign.size());
  for (const Path& path : contents.files.foreign) {
    names.push_back(path.lexically_relative(contents.folder).string());
  }
  return names;
}

}  // namespace

void render(const CacheContents& contents, Page& page) {
  page.verbatim(contents.folder.string());
  page.gap();
  if (contents.lots.empty()) {
    page.paragraph("The cache is empty.");
  } else {
    page.table(cache_table(shares_of(contents.lots), contents.now));
    page.gap();
    page.paragraph(fmt::format("{} on disk. `assay cache prune` gives space back.",
                               describe_size(bytes_on_disk(contents.files))));
  }
  if (contents.files.foreign.empty()) return;
  page.paragraph("Links, and what the program did not write, are never pruned: " +
                     join_some(foreign_names(contents), 5),
                 Tone::faint);
}

void to_json(Json& json, const CacheContents& contents) {
  json["folder"] = contents.folder.string();
  json["bytes"] = bytes_on_disk(contents.files);
  json["parts"] = cache_shares_json(shares_of(contents.lots));
  json["foreign"] = foreign_names(contents);
}

void render(const Pruned& pruned, Page& page) {
  page.titled_table(pruned.dry_run ? "Would remove" : "Removed",
                    cache_table(pruned.removed, pruned.now));
  if (pruned.removed.empty()) page.paragraph("Nothing to remove.");
  if (!pruned.kept.empty()) page.heading("Kept");
  for (const auto& [path, reason] : pruned.kept) {
    page.paragraph(path.lexically_relative(pruned.folder).string() + ": " + reason, Tone::plain, 2);
  }
  page.gap();
  page.paragraph(fmt::format("The cache took {}, and {} {}.", describe_size(pruned.bytes_before),
                             pruned.dry_run ? "would take about" : "now takes",
                             describe_size(pruned.bytes_after)));
}

void to_json(Json& json, const Pruned& pruned) {
  json["folder"] = pruned.folder.string();
  json["dry_run"] = pruned.dry_run;
  json["bytes_before"] = pruned.bytes_before;
  json["bytes_after"] = pruned.bytes_after;
  json["removed"] = cache_shares_json(pruned.removed);
  Json& kept = json["kept"] = Json::array();
  for (const auto& [path, reason] : pruned.kept) {
    kept.push_back({{"path", path.string()}, {"reason", reason}});
  }
}

}  // namespace assay::cli
