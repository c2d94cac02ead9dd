#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <string>

#include "harness/report/runs_report.h"

namespace assay::python {

// A result in each form that the program shows it in.
class Shown {
 public:
  virtual ~Shown() = default;

  virtual void fill(Json& json) const = 0;
  virtual void draw(Page& page) const = 0;
};

template <typename Report>
struct ShownReport : Shown {
  explicit ShownReport(Report given) : report(std::move(given)) {}

  void fill(Json& json) const override { to_json(json, report); }
  void draw(Page& page) const override { render(report, page); }

  Report report;
};

struct ShownRuns : ShownReport<RunsReport> {
  using ShownReport::ShownReport;

  std::shared_ptr<const NameTable> ids_in_order;  // As the corpora had them, if they were at hand.
};

void bind_results(nanobind::module_& module);

}  // namespace assay::python
