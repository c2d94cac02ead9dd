#include "cli/cache/cache_files.h"

#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <optional>

#include "classifiers/embedders/hub.h"
#include "corpus/tools/fetched.h"
#include "support/json/json.h"

namespace assay::cli {
namespace {

// A download that has been silent for this long has given up.
constexpr std::int64_t abandoned_after_seconds = 600;

// Each part claims the files that it wrote, and what is left is not ours.
class CacheSorter {
 public:
  explicit CacheSorter(Path folder) : folder_(std::move(folder)) { gather(""); }

  CacheFiles sorted() && {
    for (const auto& [path, name] : matching("(replies)\\.sqlite")) {
      claim_store(CachePart::replies, "", path);
    }
    for (const auto& [path, name] : matching("(embeddings)\\.sqlite")) {
      claim_store(CachePart::embeddings, "", path);
    }
    for (const auto& [path, name] : matching("models/([^/]+/[^/]+)/assay-files\\.json")) {
      claim_model(name, path);
    }
    for (const auto& [path, name] : matching("corpora/([^/.][^/]*)/\\.assay-fetched\\.json")) {
      claim_corpus(name);
    }
    std::map<std::string, std::vector<std::string>> datasets;
    for (const auto& [path, name] : matching("datasets/([^/]+/[^/]+)/[0-9a-f]{8}/[0-9a-f]+/.*"))
      datasets[name].push_back(path);
    for (const auto& [name, files] : datasets)
      claim(CachePart::datasets, name, "datasets/" + name, files);
    for (const auto& [path, name] : matching("github/([^/]+)-[0-9a-f]{12}\\.sqlite")) {
      claim_store(CachePart::github, name, path);
    }
    for (const auto& [path, name] : matching("batches/[0-9a-f]{16}/([0-9a-f]{16})\\.json")) {
      const std::string id = text_in(json_at(path), "id");
      claim(CachePart::batches, id.empty() ? name : id, path, {path});
    }
    for (const auto& [path, name] : matching("(digests)\\.sqlite")) {
      claim_store(CachePart::digests, "", path);
    }
    claim_leftovers();
    for (const auto& file : unclaimed_) found_.foreign.push_back(folder_ / file.first);
    std::ranges::sort(found_.foreign);
    return std::move(found_);
  }

 private:
  void gather(const std::string& inside) {  // NOLINT(misc-no-recursion): as deep as the folders
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / inside, unreadable)) {
      const std::string path = inside + entry.path().filename().string();
      const bool may_hold_ours = !inside.empty() || path == "models" || path == "corpora" ||
                                 path == "datasets" || path == "github" || path == "batches";
      struct stat status{};
      if (::lstat(entry.path().c_str(), &status) != 0) continue;
      if (S_ISREG(status.st_mode)) {
        unclaimed_[path] = status;
      } else if (S_ISDIR(status.st_mode) && may_hold_ours) {
        gather(path + "/");
      } else {
        found_.foreign.push_back(entry.path());
      }
    }
  }

  // The paths that match, each with the pattern's first group.
  std::map<std::string, std::string> matching(const char* pattern) const {
    const RE2 form(pattern, RE2::Latin1);
    std::map<std::string, std::string> matches;
    for (const auto& file : unclaimed_) {
      if (std::string group; RE2::FullMatch(file.first, form, &group)) matches[file.first] = group;
    }
    return matches;
  }

  Json json_at(const std::string& path) const {
    try {
      return object_in(read_bytes(folder_ / path));
    } catch (const Error&) {
      return {};  // Unreadable, or removed just now.
    }
  }

  CacheHolding& claim(CachePart part, const std::string& name, const std::string& path,
                      const std::vector<std::string>& files) {
    CacheHolding holding{.part = part, .name = name, .path = folder_ / path};
    for (const std::string& file : files) {
      const auto claimed = unclaimed_.extract(file);
      if (!claimed) continue;
      holding.files.push_back(folder_ / file);
      holding.bytes += claimed.mapped().st_size;
      holding.time = std::max<std::int64_t>(holding.time, claimed.mapped().st_mtime);
    }
    return found_.holdings.emplace_back(std::move(holding));
  }

  void claim_store(CachePart part, const std::string& name, const std::string& path) {
    claim(part, name, path, {path + "-wal", path + "-shm", path}).is_store = true;
  }

  void claim_model(const std::string& name, const std::string& manifest_path) {
    const Json manifest = json_at(manifest_path);
    const std::string folder = "models/" + name;
    std::vector<std::string> files;
    for (const auto& [file, digest] : member_of(manifest, "sha256").items()) {
      if (digest != Json("")) files.push_back((Path(folder) / file).string());
    }
    files.push_back(manifest_path);
    CacheHolding& model = claim(CachePart::models, name, folder, files);
    if (count_in(manifest, "format") > hub_manifest_format) {
      model.kept_because = "a later release of assay stored it";
    }
  }

  void claim_corpus(const std::string& name) {
    const std::string folder = "corpora/" + name;
    claim(CachePart::corpora, name, folder,
          {folder + "/" + fetched_cases_file, folder + "/" + fetched_notice_file,
           folder + "/" + fetched_receipt_file});
  }

  void claim_leftovers() {
    for (const auto& [path, store] :
         matching("(replies|embeddings|digests|github/[^/]+)\\.sqlite\\.damaged-\\d+-\\d+")) {
      claim(CachePart::leftovers, "damaged stores", path, {path + "-wal", path + "-shm", path});
    }
    std::map<std::string, std::vector<std::string>> unfinished;
    for (const char* pattern :
         {"((?:corpora|datasets/.*)/\\.fetching-\\d+)/.*", "(.*/\\.draft-\\d+-\\d+)"}) {
      for (const auto& [path, whole] : matching(pattern)) unfinished[whole].push_back(path);
      for (const auto& [whole, files] : std::exchange(unfinished, {})) {
        CacheHolding& draft = claim(CachePart::leftovers, "unfinished downloads", whole, files);
        if (draft.time > std::time(nullptr) - abandoned_after_seconds) {
          draft.kept_because = "it may still be under way";
        }
      }
    }
  }

  Path folder_;
  std::map<std::string, struct stat> unclaimed_;  // Plain files, by their paths in the folder.
  CacheFiles found_;
};

}  // namespace

CacheFiles find_cache_files(const Path& folder) { return CacheSorter(folder).sorted(); }

}  // namespace assay::cli
