#include "corpus/formats/read_corrections.h"

#include <fmt/core.h>

#include <algorithm>

#include "corpus/formats/case_values.h"
#include "corpus/formats/label_cells.h"
#include "corpus/formats/records.h"
#include "support/text/text.h"

namespace assay {
namespace {

LabelCorrection correction_in(const Record& record, const std::string& file) {
  LabelCorrection correction{.place = {file, record.line}};
  const Place& place = correction.place;
  std::vector<std::string> columns;
  for (const Field& field : record.fields) {
    columns.emplace_back(field.name);
    if (field.type == Field::Type::null) continue;
    const std::string key = column_key(field.name);
    if (key == "id") correction.id = trim(scalar_in(field, place));
    if (key == "label") correction.label = trim(label_in(field, place));
    if (key == "was") correction.was = trim(label_in(field, place));
    if (key == "note" || key == "notes") correction.note = trim(scalar_in(field, place));
  }
  if (correction.id.empty() || correction.label.empty()) {
    throw Error(
        place, fmt::format(R"(the correction has no "{}")", correction.id.empty() ? "id" : "label"),
        {"columns: " + join_some(columns),
         R"(give each row the case's "id", the new "label", and the old one as "was")"});
  }
  return correction;
}

}  // namespace

std::vector<LabelCorrection> read_corrections(const Path& file, const Limits& limits,
                                              const Notify& notify) {
  const std::string name = input_name(file);
  std::vector<LabelCorrection> corrections;
  read_records(file, {{"id", "label", "was", "note"}, limits, notify},
               [&](const Record& record) { corrections.push_back(correction_in(record, name)); });
  if (corrections.empty()) notify(name + ": there are no corrections in it");
  const std::size_t unguarded =
      std::ranges::count_if(corrections, &std::string::empty, &LabelCorrection::was);
  if (unguarded > 0) {
    notify(fmt::format(R"({}: {} without "was", so a label that changed since is not noticed)",
                       name, counted(unguarded, "correction")));
  }
  return corrections;
}

}  // namespace assay
