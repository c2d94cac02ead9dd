#include "corpus/tools/hub_dataset.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "corpus/formats/columns.h"
#include "support/hash.h"
#include "support/io/temporary_folder.h"
#include "support/json/json.h"
#include "support/net/hub_download.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

struct DatasetAddress {
  std::string text;
  HubName name;
  std::string inside;  // A folder or a file. Empty for the whole.
};

DatasetAddress parse_address(const std::string& text) {
  static const RE2 form(R"(([^/]+/[^/]+)/?(.*?)/*)");
  std::string repository;
  DatasetAddress address{text};
  RE2::FullMatch(text.substr(std::min(hub_dataset_prefix.size(), text.size())), form, &repository,
                 &address.inside);
  const std::optional<HubName> name = parse_hub_name(repository);
  if (!name || !text.starts_with(hub_dataset_prefix))
    throw Error(Place{text}, "this is no address of a data set",
                {"write hf://datasets/OWNER/NAME"});
  address.name = *name;
  return address;
}

// The server names the files, so none may lead out of the folder.
bool is_data_file(const std::string& name) {
  static const RE2 form(
      R"((?:\w[\w .=+-]*/)*\w[\w .=+-]*\.(?:parquet|arrow|xlsx|(?:jsonl?|[ct]sv|txt)(?:\.gz)?))");
  return RE2::FullMatch(name, form);
}

// Of one configuration. Others can be large, so they are not downloaded on a guess.
std::vector<std::string> files_to_get(const Json& listing, const DatasetAddress& address) {
  const std::string start = address.inside.empty() ? "" : address.inside + '/';
  std::map<std::string, std::vector<std::string>> by_folder;
  for (const Json& entry : member_of(listing, "siblings")) {
    const std::string name = text_in(entry, "rfilename");
    if (!is_data_file(name) || Path(name).stem().string().starts_with("dataset_info")) continue;
    if (name == address.inside) return {name};
    if (!name.starts_with(start)) continue;
    Path folder = Path(name).parent_path();
    if (folder != address.inside && split_named(folder.filename().string()))
      folder = folder.parent_path();
    by_folder[folder.string()].push_back(name);
  }
  const auto is_parquet = [](const std::string& name) { return name.ends_with(".parquet"); };
  const auto has_parquet = [&](const auto& folder) {
    return std::ranges::any_of(folder.second, is_parquet);
  };
  if (std::ranges::any_of(by_folder, has_parquet)) {
    std::erase_if(by_folder, std::not_fn(has_parquet));
    for (auto& folder : by_folder) std::erase_if(folder.second, std::not_fn(is_parquet));
  }
  for (const std::string& usual : {start + "data", address.inside}) {
    if (by_folder.contains(usual)) return by_folder[usual];
  }
  if (by_folder.size() == 1) return by_folder.begin()->second;
  if (by_folder.empty())
    throw Error(Place{address.text}, "it holds no Parquet, Arrow, CSV or JSON files",
                {"a data set that is a script cannot be read"});
  std::vector<std::string> folders;
  folders.reserve(by_folder.size());
  for (const auto& folder : by_folder) folders.push_back(folder.first);
  throw Error(Place{address.text}, "it has several configurations: " + join_some(folders),
              {fmt::format("choose one, as in {}{}/{}", hub_dataset_prefix, address.name.repository,
                           folders.front())});
}

std::string in_a_url(const std::string& name) {
  std::string escaped;
  for (const char c : name) escaped += c == ' ' ? "%20" : c == '+' ? "%2B" : std::string(1, c);
  return escaped;
}

// A copy lies in a folder of its own for each commit, which appears only once it is whole.
Path download(const DatasetAddress& address, const Path& copies, const ReadOptions& options) {
  const auto& [repository, revision] = address.name;
  HubDownloader downloader;
  const TemporaryFolder scratch;
  downloader.fetch({fmt::format("api/datasets/{}/revision/{}", repository, revision),
                    scratch.path() / "listing"});
  const Json listing = object_in(read_bytes(scratch.path() / "listing"));
  const std::vector<std::string> files = files_to_get(listing, address);
  const std::string commit = text_in(listing, "sha");
  if (commit.empty() || commit.find_first_not_of("0123456789abcdef") != commit.npos)
    throw Error(Place{address.text}, "the hub's answer names no commit");
  Path copy = copies / commit;
  std::error_code ignored;
  if (fs::exists(copy, ignored)) return copy;
  options.inform(fmt::format("downloading {} to {}", repository, copy.string()));
  const Path draft = copies / fmt::format(".fetching-{}", ::getpid());
  std::size_t room = options.limits.archive_bytes;
  try {
    for (const std::string& file : files) {
      // Without the configuration's folder, the rest lies as a corpus's folder does.
      const Path folder = Path(file).parent_path().filename();
      const Path place =
          draft / (split_named(folder.string()) ? folder : Path()) / Path(file).filename();
      make_folders(place.parent_path());
      room -=
          downloader
              .fetch({fmt::format("datasets/{}/resolve/{}/{}", repository, commit, in_a_url(file)),
                      place, "", room})
              .bytes;
    }
  } catch (...) {
    fs::remove_all(draft, ignored);
    throw;
  }
  fs::rename(draft, copy, ignored);  // Another process may have been quicker.
  fs::remove_all(draft, ignored);
  return copy;
}

std::optional<Path> newest_copy(const Path& copies) {
  std::optional<fs::directory_entry> newest;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(copies, absent)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (!newest || entry.last_write_time() > newest->last_write_time()) newest = entry;
  }
  return newest ? std::optional(newest->path()) : std::nullopt;
}

Path copy_of(const DatasetAddress& address, const Path& copies, const ReadOptions& options) {
  std::string reason = "HF_HUB_OFFLINE is set";
  try {
    if (!hub_is_offline()) return download(address, copies, options);
  } catch (const DownloadError& fault) {
    const bool is_refused = fault.status() == 401 || fault.status() == 403 || fault.status() == 404;
    reason = fmt::format("{}{}", fault.what(),
                         is_refused ? ": no such data set, or it needs HF_TOKEN" : "");
  }
  const std::optional<Path> earlier = newest_copy(copies);
  if (!earlier || !hub_is_offline()) {
    throw Error(
        Place{address.text},
        fmt::format("cannot download it from {} ({})", redact_secrets(hub_address()), reason),
        {earlier ? "HF_HUB_OFFLINE=1 uses the copy in the cache" : ""});
  }
  return *earlier;
}

}  // namespace

Corpus read_hub_dataset(const std::string& address, const Path& cache, const ReadOptions& options) {
  const DatasetAddress parsed = parse_address(address);
  const std::string part = sha256(parsed.name.revision + '/' + parsed.inside).substr(0, 8);
  const Path copy = copy_of(parsed, cache / "datasets" / parsed.name.repository / part, options);
  const Path file = copy / Path(parsed.inside).filename();
  Corpus corpus =
      read_corpus(is_data_file(parsed.inside) && fs::exists(file) ? file : copy, options);
  corpus.name = parsed.name.repository + (parsed.inside.empty() ? "" : '/' + parsed.inside);
  return corpus;
}

}  // namespace assay
