#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/formats/read_corpus.h"
#include "corpus/formats/records.h"

namespace assay {

enum class Role {
  slice,
  id,
  text,
  texts,  // An object of several, by name.
  file,
  text_or_file,  // "log": a path in a manifest, often the log itself elsewhere.
  label,
  other_gold,      // Another spelling of the answer, which no classifier may see.
  suspected_gold,  // A name like "category" beside the label: a slice, unless it tells the label.
  withheld,  // "withheld.NAME": a gold column that the user passed over, as an export keeps it.
  group,
  time,
  split,
  evidence,
  note,
  must_pass,
  weight,
  features,
  feature,  // "features.NAME"
  slices,
};

constexpr std::string_view feature_prefix = "features.";
constexpr std::string_view withheld_prefix = "withheld.";

inline bool is_gold(Role role) { return role == Role::other_gold || role == Role::suspected_gold; }

// By its name alone, as `column_key` gives it.
Role role_of(std::string_view key);

// Every name that has a role, as `column_key` gives it.
std::vector<std::string> known_columns(const ReadOptions& options);

// The split that a word such as "dev" stands for.
std::optional<Split> split_named(std::string_view word);

// Says what each field in the rows of one file is for. All rows take their label from the same
// column, and their text too.
class Columns {
 public:
  Columns(std::string file, const ReadOptions& options, bool labelled = true)
      : file_(std::move(file)), options_(options), labelled_(labelled) {}

  // One for each field. Valid until the next call.
  const std::vector<Role>& roles(const Record& record);

  // The fields of those roles that are texts, in the order in which they are read.
  const std::vector<std::size_t>& text_order() const { return text_order_; }

 private:
  struct Choice {
    std::string name;
    std::size_t line = 0;
  };

  void assign(const Record& record);
  std::vector<std::size_t> known_pair() const;
  void assign_text(const Place& place);
  void assign_label(const Place& place);
  void hold_to(std::optional<Choice>& first, std::size_t column, const Place& place);
  std::size_t column_named(const std::string& name, std::string_view flag,
                           const Place& place) const;
  Error undecided(std::string_view what, const Place& place) const;

  std::string file_;
  const ReadOptions& options_;
  bool labelled_;
  std::vector<std::string> names_;
  std::vector<std::string> keys_;
  std::vector<Role> roles_;
  std::vector<std::size_t> text_order_;
  bool is_table_ = false;
  std::optional<Choice> text_;
  std::optional<Choice> label_;
};

}  // namespace assay
