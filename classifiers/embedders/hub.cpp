#include "classifiers/embedders/hub.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>

#include <algorithm>
#include <chrono>

#include "support/hash.h"
#include "support/json/json.h"
#include "support/net/throttle.h"
#include "support/text/redact.h"

namespace assay {
namespace {

constexpr std::string_view manifest_name = "assay-files.json";
constexpr std::size_t largest_file = 8192 * mebibyte;

Json manifest_in(const Path& folder) {
  Json manifest = object_in(read_bytes(folder / manifest_name));
  if (count_in(manifest, "format") > hub_manifest_format) {
    throw Unavailable(Error(Place{folder.string()}, "a later release of assay stored this model",
                            {"upgrade, or remove the folder"}));
  }
  return manifest;
}

}  // namespace

HubCopy inspect_hub_copy(const Path& folder) {
  const Json manifest = manifest_in(folder);
  HubCopy copy;
  if (!manifest.is_object()) copy.damaged.emplace_back(manifest_name);
  for (const auto& [file, digest] : member_of(manifest, "sha256").items()) {
    if (digest == Json("")) continue;
    std::error_code absent;
    if (!is_regular_file(folder / file, absent) || digest != file_sha256(folder / file)) {
      copy.damaged.push_back(file);
    }
    if (file.ends_with(".safetensors")) copy.has_weights = true;
  }
  return copy;
}

HubModel::HubModel(HubName name, std::map<std::string, std::string> pins, FileDigests& digests,
                   const Context& context)
    : name_(std::move(name)),
      pins_(std::move(pins)),
      digests_(digests),
      context_(context),
      folder_(context.cache_folder / "models" / name_.repository),
      in_use_(::open((context.cache_folder / "models").c_str(), O_RDONLY | O_CLOEXEC)) {
  if (in_use_) ::flock(in_use_.get(), LOCK_SH);
  if (name_.revision != "main") folder_ += "@" + name_.revision;
  read_manifest();
}

void HubModel::read_manifest() {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(folder_ / manifest_name, absent)) return;
  const Json manifest = manifest_in(folder_);
  commit_ = text_in(manifest, "commit");
  for (const auto& [file, digest] : member_of(manifest, "sha256").items()) {
    if (digest.is_string()) manifest_[file] = digest;
  }
}

void HubModel::write_manifest() const {
  std::map<std::string, std::string> files = manifest_;
  // Until the weights have come, a file may be absent only because a mirror is still filling.
  const bool is_whole = std::ranges::any_of(files, [](const auto& file) {
    return file.first.ends_with(".safetensors") && !file.second.empty();
  });
  if (!is_whole) std::erase_if(files, [](const auto& file) { return file.second.empty(); });
  write_atomically(
      folder_ / manifest_name,
      pretty_json({{"format", hub_manifest_format}, {"commit", commit_}, {"sha256", files}}));
}

std::optional<bool> HubModel::recorded(const std::string& file) {
  const auto found = manifest_.find(file);
  if (found == manifest_.end()) return std::nullopt;
  if (found->second.empty()) return false;
  std::error_code absent;
  const bool intact = std::filesystem::is_regular_file(folder_ / file, absent) &&
                      digests_.of(folder_ / file) == found->second;
  return intact ? std::optional(true) : std::nullopt;
}

void HubModel::take_turn() {
  if (lock_) return;
  make_folders(folder_);
  lock_ = try_lock(folder_);
  if (!lock_) context_.inform("waiting for another process to download " + name_.repository);
  while (!lock_) {
    pause_for(std::chrono::milliseconds(50));
    lock_ = try_lock(folder_);
  }
  remove_drafts(folder_);
  read_manifest();
}

std::string HubModel::download(const std::string& file) {
  if (!downloader_) downloader_.emplace(context_.progress);
  if (file == "model.safetensors") {
    context_.inform(fmt::format("downloading {} to {}", name_.repository, folder_.string()));
  }
  const Received received = downloader_->fetch(
      {.route = fmt::format("{}/resolve/{}/{}", name_.repository, name_.revision, file),
       .file = folder_ / file,
       .sha256 = pins_.contains(file) ? pins_.at(file) : "",
       .max_bytes = file.ends_with(".safetensors") ? largest_file : 64 * mebibyte});
  const std::string commit = header_in(received, "x-repo-commit");
  const std::string earlier = commit.empty() ? "" : std::exchange(commit_, commit);
  if (!earlier.empty() && earlier != commit) {
    // Files of two versions must not meet in one model.
    manifest_.clear();
    write_manifest();
    throw Error("the model changed on the hub since its other files came; try again");
  }
  return received.sha256;
}

bool HubModel::provide(const std::string& file) {
  if (const std::optional<bool> has = recorded(file)) return *has;
  const auto unavailable = [&](std::string_view reason) {
    return Unavailable(Error(fmt::format("cannot download {} of {} from {} ({})", file,
                                         name_.repository, redact_secrets(hub_address()), reason)));
  };
  const auto report_damage = [&] {
    if (!manifest_.contains(file)) return;
    context_.notify((folder_ / file).string() + " is damaged or gone, and is needed afresh");
  };
  const bool offline = hub_is_offline();
  if (offline || context_.dry_run) {
    report_damage();
    throw unavailable(offline ? "HF_HUB_OFFLINE is set" : "this is a dry run");
  }
  try {
    take_turn();
    if (const std::optional<bool> has = recorded(file)) return *has;
    report_damage();
    const std::string digest = download(file);
    manifest_[file] = digest;
  } catch (const DownloadError& fault) {
    const bool refused = fault.status() == 401 || fault.status() == 403 || fault.status() == 404;
    if (manifest_.empty() && refused) {
      throw unavailable(fmt::format("{}: no such model, or it needs HF_TOKEN", fault.what()));
    }
    if (fault.status() != 404 || manifest_.contains(file) || pins_.contains(file)) {
      throw unavailable(fault.what());
    }
    manifest_[file] = "";
  } catch (const Error& fault) {
    throw unavailable(fault.what());
  }
  write_manifest();
  return !manifest_.at(file).empty();
}

}  // namespace assay
