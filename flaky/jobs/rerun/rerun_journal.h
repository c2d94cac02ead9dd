#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/io/files.h"

namespace assay::flaky {

// A request to rerun a job.
struct RerunRequest {
  std::int64_t run_id = 0;
  int attempt = 0;  // The one that it starts.
  std::string job;
  double time = 0;
  double seconds = 0;  // Of compute, as estimated.
};

struct RerunSpending {
  std::size_t reruns = 0;
  double seconds = 0;
};

// The requests that were sent for one scan. Each is on disk before it is sent, so that a kill
// between the two can lose a rerun but never double one.
class RerunJournal {
 public:
  // An absent file is an empty journal. A writer holds a lock, and a second one is refused.
  RerunJournal(const Path& path, bool to_write);

  static Path beside(const Path& scan) { return scan.string() + ".reruns"; }

  // The latest for that attempt, unless GitHub refused it.
  const RerunRequest* request_for(std::int64_t run_id, int attempt) const;
  bool mentions(std::int64_t run_id, const std::string& job) const;

  // Since the last `finish`: work that was broken off goes on under the same budget.
  RerunSpending spent() const;

  void add(const RerunRequest& request);
  void take_back_last();
  void finish();

 private:
  void replay(const std::string& event, const RerunRequest& request);
  void record(const std::string& event, const RerunRequest& request);

  std::optional<Descriptor> lock_;
  std::optional<LineAppender> file_;
  std::vector<RerunRequest> requests_;
  std::size_t finished_ = 0;  // How many of them belong to earlier budgets.
};

}  // namespace assay::flaky
