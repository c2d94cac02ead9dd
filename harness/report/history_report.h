#pragma once

#include <cstddef>

#include "harness/compare/history.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay {

// What `history` shows.
struct HistoryReport {
  History history;
  std::size_t last = 0;              // The newest runs to list, beside those that a finding names.
  std::vector<std::string> figures;  // To list beside the usual ones.
  bool lists_all = false;            // Else a suite has its runs listed only where a drop stands.
};

void render(const HistoryReport& report, Page& page);
void to_json(Json& json, const HistoryReport& report);

}  // namespace assay
