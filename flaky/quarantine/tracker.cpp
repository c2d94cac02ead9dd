#include "flaky/quarantine/tracker.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flaky/quarantine/tags.h"
#include "harness/report/markdown.h"
#include "support/io/environment.h"
#include "support/io/subprocess.h"
#include "support/text/text.h"

namespace assay::flaky {
namespace {

// OWNER/NAME, if the remote is on the host that the API serves.
std::string repository_of_origin(const Path& root, const std::string& api_url) {
  const auto parts = split(api_url, '/');
  std::string_view host = parts.size() > 2 ? parts[2] : "";
  if (host.starts_with("api.")) host.remove_prefix(4);
  std::string remote(
      trim(output_of({"git", "-C", root.string(), "config", "remote.origin.url"}).value_or("")));
  if (remote.ends_with('/')) remote.pop_back();
  if (remote.ends_with(".git")) remote.resize(remote.size() - 4);
  for (const char* before : {"@", "//"}) {
    const std::string lead = before + std::string(host);
    const std::size_t at = remote.find(lead);
    if (at == std::string::npos) continue;
    const std::string rest = remote.substr(at + lead.size());
    if ((rest.starts_with(':') || rest.starts_with('/')) && is_repository_name(rest.substr(1))) {
      return rest.substr(1);
    }
  }
  return "";
}

}  // namespace

QuarantineTracker::QuarantineTracker(const std::string& named, const Path& root,
                                     const Notify& notify)
    : repository_(named.empty() ? environment("GITHUB_REPOSITORY").value_or("") : named) {
  const GitHubOptions options = github_options(notify);
  if (repository_.empty()) repository_ = repository_of_origin(root, options.api_url);
  if (!repository_.empty() && !is_repository_name(repository_)) {
    throw Error("\"" + repository_ + "\" is not a repository", {"give --repo OWNER/NAME"});
  }
  if (options.token.empty()) {
    obstacle_ = "GITHUB_TOKEN is not set";
  } else if (repository_.empty()) {
    obstacle_ = "the repository is not known (give --repo OWNER/NAME)";
  } else {
    client_.emplace(options);
  }
}

QuarantineIssue QuarantineTracker::open_issue(const QuarantineEntry& entry) {
  const std::string issues = "/repos/" + repository_ + "/issues";
  const auto issue_of = [&](const Json& issue) {
    return QuarantineIssue{repository_, count_in(issue, "number"), text_in(issue, "html_url")};
  };
  // The state file that knows of an issue may be on a branch that was never merged.
  if (!open_issues_) {
    std::map<std::string, QuarantineIssue> found;
    client_->get_pages(issues + "?state=open&per_page=100", [&](const Json& page) {
      for (const Json& issue : page) {
        if (issue.contains("pull_request") || count_in(issue, "number") <= 0) continue;
        const std::string body = text_in(issue, "body");
        found[body.substr(0, body.find_first_of("\r\n"))] = issue_of(issue);
      }
      return true;
    });
    open_issues_ = std::move(found);
  }
  const std::string mark = "<!-- " + quarantine_comment(entry.key) + " -->";
  if (open_issues_->contains(mark)) return open_issues_->at(mark);
  const std::string body = fmt::format(
      "{}\nThis test is flaky, and is in quarantine: it still runs, but blocks nothing.\n\n"
      "- Test: {}\n- File: {}\n- Evidence: {}\n\n"
      "After {} in a row, `assay tests quarantine` removes its tag and closes this issue.\n",
      mark, markdown_text(entry.test), markdown_text(entry.file), markdown_text(entry.reason),
      counted(entry.needed, "clean run"));
  const std::string title = "Flaky test: " + squeeze_space(utf8_prefix(entry.test, 200));
  QuarantineIssue issue = issue_of(client_->post(issues, {{"title", title}, {"body", body}}));
  if (issue.number <= 0) throw Error("GitHub's reply names no issue");
  return issue;
}

void QuarantineTracker::close_issue(const QuarantineEntry& entry) {
  const std::string path =
      fmt::format("/repos/{}/issues/{}", entry.issue->repository, entry.issue->number);
  try {
    client_->patch(path, {{"state", "closed"}, {"state_reason", "completed"}});
  } catch (const GitHubError& error) {
    if (error.status() != 410) throw;  // It was deleted.
  }
}

std::string QuarantineTracker::open_pull_request(const std::string& branch, std::string base,
                                                 const std::string& title,
                                                 const std::string& body) {
  const std::string repository = "/repos/" + repository_;
  if (base.empty()) base = text_in(client_->get(repository), "default_branch");
  const Json request{
      {"title", title}, {"head", branch}, {"base", base}, {"body", utf8_prefix(body, 60'000)}};
  return text_in(client_->post(repository + "/pulls", request), "html_url");
}

}  // namespace assay::flaky
