#pragma once

#include <vector>

#include "cli/arguments/shared_parameters.h"
#include "harness/report/html/html_report.h"

namespace assay::cli {

inline std::vector<Parameter> html_parameters(HtmlOptions& options) {
  return {option("--no-text", switch_value(options.no_text),
                 "Leave the cases' text, quotes and replies out of the page"),
          setting("--max-page-size", size_value(options.text_budget),
                  "How much of those the page holds (24MiB)")};
}

inline HtmlOptions completed(HtmlOptions options, const LoadOptions& load,
                             const Invocation& invocation) {
  options.load = completed(load, invocation);
  options.notify = invocation.context.notify;
  return options;
}

}  // namespace assay::cli
