#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/case_times.h"
#include "corpus/formats/columns.h"
#include "corpus/formats/label_reading.h"
#include "corpus/formats/memory_table.h"
#include "corpus/formats/number_column.h"
#include "corpus/formats/pieces.h"
#include "corpus/formats/read_corpus.h"
#include "corpus/formats/rival_column.h"
#include "support/text/name_table.h"

namespace assay {

// A file of rows, and how to reach the texts that they name.
struct RowFile {
  std::string name;
  Split split = Split::none;  // What the file's name says of its rows.
  std::function<bool(std::string_view value)> names_file;
  std::function<void(std::string_view name, const Place& place, Case& item)> attach_file;
};

// Gathers cases from any number of files, then does what needs them all: labels, ids and times.
class CorpusBuilder {
 public:
  explicit CorpusBuilder(const ReadOptions& options, bool labelled = true)
      : options_(options), labelled_(labelled), times_(options.table) {}

  void add_rows(std::unique_ptr<ByteSource> bytes, const RowFile& file);
  void add_rows(const MemoryTable& table, const RowFile& file);
  void add_rows(const SomeRows& rows, const RowFile& file);
  void add(Case item, const Place& place);

  // `origin` is what errors call the corpus as a whole.
  Corpus finish(std::string name, const std::string& origin) &&;

 private:
  struct Origin {
    std::size_t file;
    std::size_t line;
  };

  RecordOptions record_options() const;
  void add_row(const Record& record, Columns& columns, const RowFile& file);
  void read_field(const Field& field, Role role, const Place& place, Case& item);
  void read_feature(const Field& field, std::string_view name, const Place& place, Case& item);
  void withhold(std::size_t index, std::string_view name, std::string_view value);
  void notify_once(const std::string& topic, const std::function<std::string()>& message);
  Place place_of(std::size_t index) const;
  void refuse_repeated_ids() const;
  void reconcile_rivals();
  void gather_annotators();
  void gather_rows_of_labels();
  LabelTally tally_labels() const;
  LabelScheme settle_gold(const std::string& origin);
  std::size_t settle_votes(const LabelScheme& scheme);
  std::size_t drop_where(const std::function<bool(std::size_t index)>& is_dropped);
  void screen_suspected_gold();
  void report_gaps() const;

  const ReadOptions& options_;
  bool labelled_;  // If not, the cases need no labels and keep none.
  std::vector<Case> cases_;
  std::vector<Origin> origins_;
  std::vector<std::string> files_;
  NameTable spellings_;
  NameTable label_keys_;
  LabelMap other_names_;
  std::string label_column_;
  std::map<std::string, RivalColumn> rivals_;
  CaseTimes times_;
  std::map<std::string, NumberColumn, std::less<>> features_;
  char delimiter_ = 0;  // Of the row in hand.
  std::set<std::string> suspected_gold_;
  std::set<std::string> topics_told_;
  std::map<std::size_t, Slices> withheld_;
};

}  // namespace assay
