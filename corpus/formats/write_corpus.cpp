#include "corpus/formats/write_corpus.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "corpus/formats/arrow_records.h"
#include "corpus/formats/column_plan.h"
#include "corpus/formats/columns.h"
#include "corpus/formats/table_restore.h"
#include "corpus/label_sets.h"
#include "corpus/logs/log_names.h"
#include "corpus/logs/zip.h"
#include "corpus/partition.h"
#include "support/json/json.h"
#include "support/text/csv_writer.h"
#include "support/text/iso_time.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr std::size_t piece_bytes = 1 << 16;

// A time is any number that orders cases. Only whole seconds from 1980 to 2100 look like a date.
Json time_value(double time) {
  if (time != std::floor(time) || std::abs(time) > 1e15) return time;
  const auto seconds = static_cast<std::time_t>(time);
  if (time < 315'532'800 || time > 4'102'444'800) return seconds;
  return iso_time(time);
}

// A label that would be read as a list goes inside a list of one.
Json label_value(const std::string& label) {
  if (is_label_set(label)) return label_json(label);
  const bool like_list = label.starts_with('[') && label.ends_with(']') &&
                         (label.find_first_of(",'\"[{", 1) != label.npos || label == "[]");
  return like_list ? Json::array({label}) : Json(label);
}

std::string whole_text(const Case& item, const WriteOptions& options) {
  if (item.file.empty()) return item.text;
  const Place place{item.file.string()};
  std::string piece(zip_signature_bytes, ' ');
  open_bytes(item.file, options.limits)->read(piece);
  if (is_zip_signature(piece)) {
    throw Error(place, "a zip of logs is no single text to write in a row",
                {"--prepared writes its excerpt; or unpack it and name the log itself"});
  }
  if (!options.files_are_logs)
    return read_text(item.file, options.limits,
                     is_log_file(item.file) ? TextKind::log : TextKind::data);
  const auto log =
      decode_text(open_bytes(item.file, options.limits), place.file, TextKind::log, options.limits);
  std::string text;
  piece.resize(piece_bytes);
  while (const std::size_t size = log->read(piece)) {
    text.append(piece, 0, size);
    if (text.size() > options.limits.case_bytes)
      throw case_too_large(place, "the log", options.limits);
  }
  return text;
}

class RowMaker {
 public:
  RowMaker(const Cases& cases, const WriteOptions& options, bool for_table)
      : options_(options), plan_(plan_columns(cases, options.withheld)), for_table_(for_table) {}

  // Without the keys that have no value.
  Json row_of(const Case& item) const {
    Json row = Json::object();
    row["id"] = item.id;
    // Under "text", nothing says any longer that it is a log.
    const auto masked = [&](const std::string& text) {
      return item.is_log ? redact_secrets(text) : text;
    };
    if (item.texts.empty()) row["text"] = masked(whole_text(item, options_));
    for (const auto& [name, text] : item.texts) row["texts"][name] = masked(text);
    if (!item.label.empty() && !item.label_is_voted) row["label"] = label_value(item.label);
    for (const auto& [annotator, label] : item.annotations)
      row["annotations"][annotator] = label_value(label);
    if (item.weight) row["sample_weight"] = *item.weight;
    if (item.split != Split::none) row["split"] = name_of_split(item.split);
    if (!item.group.empty()) row["group"] = item.group;
    if (item.time) row["time"] = time_value(*item.time);
    for (const std::string& line : item.evidence) row["evidence"].push_back(masked(line));
    if (!item.note.empty()) row["note"] = item.note;
    if (item.must_pass) row["must_pass"] = true;
    add_free_columns(item, row);
    return row;
  }

 private:
  void add_free_columns(const Case& item, Json& row) const {
    for (const auto& [name, value] : item.slices) {
      (plan_.own_slices.contains(name) ? row : row["slices"])[name] = value;
    }
    for (const auto& [name, value] : item.features) {
      if (for_table_ && plan_.features_have_columns) {
        row[std::string(feature_prefix) + name] = value;
      } else {
        row["features"][name] = value;
      }
    }
    if (options_.withheld == nullptr || !options_.withheld->contains(item.id)) return;
    for (const auto& [name, value] : options_.withheld->at(item.id)) {
      row[plan_.withheld.at(name)] = value;
    }
  }

  const WriteOptions& options_;
  ColumnPlan plan_;
  bool for_table_;
};

void write_json(const Cases& cases, const ByteSink& sink, const WriteOptions& options, bool list) {
  const RowMaker maker(cases, options, false);
  if (list) sink("[\n");
  for (std::size_t at = 0; at < cases.size(); ++at) {
    sink(dump_json(maker.row_of(*cases[at])));
    sink(list && at + 1 < cases.size() ? ",\n" : "\n");
  }
  if (list) sink("]\n");
}

// The usual columns first, then the others by name: the same whatever the order of the rows.
std::vector<std::string> in_header_order(std::set<std::string> names) {
  std::vector<std::string> header;
  for (const char* name : {"id", "text", "texts", "label", "split", "group", "time", "evidence",
                           "note", "must_pass"}) {
    if (names.erase(name) > 0) header.emplace_back(name);
  }
  header.insert(header.end(), names.begin(), names.end());
  return header;
}

std::string cell_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

// In two passes, as the header depends on every row.
void write_table(const Cases& cases, const ByteSink& sink, const WriteOptions& options,
                 char delimiter) {
  const RowMaker maker(cases, options, true);
  std::set<std::string> names{
      "id", cases.empty() || cases.front()->texts.empty() ? "text" : "texts", "label"};
  bool restores = false;
  for (const Case* item : cases) {
    const Json row = maker.row_of(*item);
    std::vector<std::string> cells;
    for (const auto& member : row.items()) {
      names.insert(member.key());
      cells.push_back(cell_of(member.value()));
    }
    // A row that spells the header would be passed over, but for an empty last cell.
    restores = restores || !guard_row(cells, delimiter).empty() ||
               (item->id == "id" && item->label == "label");
  }
  const std::vector<std::string> columns = in_header_order(std::move(names));
  std::vector<std::string> cells = columns;
  if (restores) cells.emplace_back(restore_column);
  sink(csv_row(cells, delimiter));
  for (const Case* item : cases) {
    const Json row = maker.row_of(*item);
    cells.clear();
    for (const std::string& name : columns) {
      cells.push_back(row.contains(name) ? cell_of(row[name]) : "");
    }
    if (restores) cells.push_back(guard_row(cells, delimiter));
    sink(csv_row(cells, delimiter));
  }
}

std::string parquet_of(const Cases& cases, const WriteOptions& options) {
  const RowMaker maker(cases, options, true);
  std::vector<Json> rows;
  std::set<std::string> names;
  for (const Case* item : cases) {
    for (const auto& member : rows.emplace_back(maker.row_of(*item)).items())
      names.insert(member.key());
  }
  TextTable table{.header = in_header_order(std::move(names))};
  for (const std::string& name : table.header)
    table.holds_numbers.push_back(name.starts_with(feature_prefix) || name == "sample_weight");
  for (const Json& row : rows) {
    std::vector<std::string>& cells = table.rows.emplace_back();
    for (const std::string& name : table.header)
      cells.push_back(row.contains(name) ? cell_of(row[name]) : "");
  }
  return parquet_bytes(table);
}

bool is_gzipped(const Path& file) { return ascii_lower(file.extension().string()) == ".gz"; }

}  // namespace

std::optional<CorpusFormat> corpus_format_of(const Path& file) {
  const std::string end = ascii_lower((is_gzipped(file) ? file.stem() : file).extension().string());
  if (end == ".jsonl" || end == ".ndjson") return CorpusFormat::jsonl;
  if (end == ".json") return CorpusFormat::json;
  if (end == ".csv") return CorpusFormat::csv;
  if (end == ".tsv" || end == ".tab") return CorpusFormat::tsv;
  if (end == ".parquet") return CorpusFormat::parquet;
  return std::nullopt;
}

std::string_view extension_of(CorpusFormat format) {
  constexpr std::array<std::string_view, 5> extensions{".jsonl", ".json", ".csv", ".tsv",
                                                       ".parquet"};
  return extensions.at(static_cast<std::size_t>(format));
}

void write_corpus_rows(const Cases& cases, const ByteSink& sink, const WriteOptions& options) {
  std::string pending;
  const ByteSink buffered = [&](std::string_view bytes) {
    pending += bytes;
    if (pending.size() < piece_bytes) return;
    sink(pending);
    pending.clear();
  };
  const CorpusFormat format = options.format.value_or(CorpusFormat::jsonl);
  if (format == CorpusFormat::parquet) {
    sink(parquet_of(cases, options));
  } else if (format == CorpusFormat::csv || format == CorpusFormat::tsv) {
    write_table(cases, buffered, options, format == CorpusFormat::csv ? ',' : '\t');
  } else {
    write_json(cases, buffered, options, format == CorpusFormat::json);
  }
  sink(pending);
}

void write_corpus(const Cases& cases, const Path& file, const WriteOptions& options) {
  WriteOptions chosen = options;
  if (!chosen.format) chosen.format = corpus_format_of(file);
  if (const std::string end = ascii_lower(file.extension().string());
      !chosen.format && (end == ".xlsx" || end == ".arrow"))
    throw Error(Place{file.string()}, "assay reads such files, but does not write them",
                {"write .csv, .jsonl or .parquet"});
  AtomicFile output(file);
  const ByteSink to_file = [&](std::string_view bytes) { output.write(bytes); };
  if (is_gzipped(file)) {
    GzipWriter packer(to_file);
    write_corpus_rows(cases, [&](std::string_view bytes) { packer.write(bytes); }, chosen);
    packer.finish();
  } else {
    write_corpus_rows(cases, to_file, chosen);
  }
  output.commit();
}

Cases every_case(const Corpus& corpus) {
  Cases cases;
  cases.reserve(corpus.cases.size());
  for (const Case& item : corpus.cases) cases.push_back(&item);
  return cases;
}

}  // namespace assay
