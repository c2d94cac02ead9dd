#include "flaky/junit/platform.h"

#include <re2/re2.h>

#include <vector>

namespace assay::flaky {

std::string platform_in(std::string_view name) {
  static const RE2 system(
      R"((?i)(?:^|[^a-z])(?:(windows|win|msvc|mingw)|(macos|macosx|mac|osx|darwin)|(freebsd)|)"
      R"((linux|ubuntu|debian|fedora|centos|rhel|alpine))(?:$|[^a-z]))",
      RE2::Latin1);
  static const RE2 arm(R"((?i)(^|[^a-z])(arm|aarch64)($|[^a-z]))", RE2::Latin1);
  const re2::StringPiece text(name.data(), name.size());
  std::string windows;
  std::string mac;
  std::string bsd;
  if (!RE2::PartialMatch(text, system, &windows, &mac, &bsd)) return "";
  std::string platform = "linux";
  if (!windows.empty()) platform = "windows";
  if (!mac.empty()) platform = "macos";
  if (!bsd.empty()) platform = "freebsd";
  return RE2::PartialMatch(text, arm) ? platform + "-arm" : platform;
}

std::string platform_of(const ReportOrigin& origin, const JunitReport& report, const Path& path) {
  if (!origin.platform.empty()) return origin.platform;
  std::vector<std::string> names{report.system, origin.runner, report.host};
  for (Path rest = path; rest.has_filename(); rest = rest.parent_path()) {
    // Surefire names a report after a class, and a home folder is named after a user.
    const std::string name = rest.filename().string();
    if (!name.starts_with("TEST-") && rest.parent_path() != "/home") names.push_back(name);
  }
  for (const std::string& name : names) {
    if (std::string platform = platform_in(name); !platform.empty()) return platform;
  }
  return "";
}

}  // namespace assay::flaky
