#include "support/net/hub_download.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "support/hash.h"
#include "support/io/environment.h"
#include "support/json/json.h"
#include "support/text/text.h"

namespace assay {
namespace {

bool is_name_part(std::string_view part) {
  return !part.empty() && part.front() != '.' && std::ranges::all_of(part, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  });
}

// The hub tags a large file with its SHA-256 and a small one with its name in git. A plain web
// server's tag is neither, and says nothing.
bool matches_its_tag(const Path& draft, const Received& received) {
  std::string tag = header_in(received, "x-linked-etag");
  if (tag.empty()) tag = header_in(received, "etag");
  if (tag.starts_with("W/")) tag.erase(0, 2);
  std::erase(tag, '"');
  if (tag.find_first_not_of("0123456789abcdef") != std::string::npos) return true;
  if (tag.size() == 64) return tag == received.sha256;
  return tag.size() != 40 || tag == git_blob_id(read_bytes(draft));
}

// Without a tag, this is all that keeps a network's sign-in page from being stored for good.
bool is_of_its_kind(const Path& draft, const std::string& file, const Received& received) {
  if (file.ends_with(".json") && !file.starts_with("datasets/"))
    return Json::accept(read_bytes(draft));
  return received.bytes > 0 && !header_in(received, "content-type").starts_with("text/html");
}

HttpHeaders credentials() {
  const std::optional<std::string> token = environment("HF_TOKEN");
  if (!token) return {};
  if (std::ranges::any_of(trim(*token), is_space)) throw Error("HF_TOKEN holds white space");
  return {{"authorization", fmt::format("Bearer {}", trim(*token))}};
}

DownloadOptions hub_options(Progress progress) {
  DownloadOptions options{.progress = std::move(progress)};
  const auto patience = parse_number(environment("HF_HUB_DOWNLOAD_TIMEOUT").value_or(""));
  if (patience) options.silence_seconds = std::clamp(*patience, 1.0, 86'400.0);
  return options;
}

}  // namespace

std::optional<HubName> parse_hub_name(std::string_view text) {
  const std::vector<std::string_view> halves = split(text, '@');
  const std::vector<std::string_view> parts = split(halves.front(), '/');
  if (halves.size() > 2 || parts.size() != 2 || !std::ranges::all_of(parts, is_name_part)) {
    return std::nullopt;
  }
  HubName name{.repository = std::string(halves.front())};
  if (halves.size() == 2) name.revision = halves.back();
  return is_name_part(name.revision) ? std::optional(name) : std::nullopt;
}

std::string hub_address() {
  std::string url(trim(environment("HF_ENDPOINT").value_or("https://huggingface.co")));
  while (url.ends_with('/')) url.pop_back();
  return url;
}

std::string header_in(const Received& received, const char* name) {
  const auto found = received.headers.find(name);
  return found == received.headers.end() ? "" : found->second;
}

bool hub_is_offline() {
  return parse_flag(environment("HF_HUB_OFFLINE").value_or("")).value_or(false);
}

HubDownloader::HubDownloader(Progress progress) : downloader_(hub_options(std::move(progress))) {}

Received HubDownloader::fetch(const HubFile& wanted) {
  return downloader_.fetch({.url = hub_address() + '/' + wanted.route,
                            .file = wanted.file,
                            .sha256 = wanted.sha256,
                            .credentials = credentials(),
                            .max_bytes = wanted.max_bytes,
                            .is_intact = [&](const Path& draft, const Received& arrived) {
                              // The tag of an answer from the API is no digest of it.
                              return (wanted.route.starts_with("api/") ||
                                      matches_its_tag(draft, arrived)) &&
                                     is_of_its_kind(draft, wanted.route, arrived);
                            }});
}

}  // namespace assay
