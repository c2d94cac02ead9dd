#include "harness/import/plain_run.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "harness/import/plain_piece.h"
#include "support/io/inputs.h"
#include "support/large_vector.h"
#include "support/parallel.h"

namespace assay {
namespace {

constexpr std::size_t longest_plain_row = 4096;
constexpr std::size_t shape_sample_bytes = mebibyte / 4;

class PlainFile {
 public:
  PlainFile(const Path& path, std::size_t size)
      : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), size_(size) {
    note_input(file_);
  }

  std::size_t size() const { return size_; }

  bool read(std::size_t offset, std::size_t wanted, std::string& bytes) const {
    bytes.resize(std::min(wanted, size_ - offset));
    return ::pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) ==
           std::ssize(bytes);
  }

  // The lines that start in [start, end), padded, and valid until this thread's next call.
  std::optional<std::string_view> lines(std::size_t start, std::size_t end,
                                        const RowShape& shape) const {
    thread_local std::string bytes;
    const std::size_t from = start == shape.rows_offset ? start : start - 1;
    if (!read(from, end - from + longest_plain_row, bytes)) return std::nullopt;
    if (from + bytes.size() == size_ && !bytes.ends_with('\n')) {
      bytes += shape.slots.back().after.ends_with("\r\n") ? "\r\n" : "\n";
    }
    const std::size_t last_end = bytes.find('\n', std::min(end, size_) - 1 - from);
    if (last_end == bytes.npos) return std::nullopt;
    const std::size_t first = from == start ? 0 : bytes.find('\n') + 1;
    bytes.resize(last_end + 1);
    bytes.append(row_padding, '\0');
    return std::string_view(bytes).substr(first, last_end + 1 - first);
  }

 private:
  Descriptor file_;
  std::size_t size_;
};

// None if any is not plain.
std::vector<PlainPiece> read_pieces(const PlainFile& file, const RowShape& shape,
                                    const PlainOptions& plain) {
  std::vector<PlainPiece> pieces((file.size() - shape.rows_offset - 1) / plain.piece_bytes + 1);
  std::atomic<bool> all_plain = true;
  parallel_for(pieces.size(), 0, [&](std::size_t at) {
    if (!all_plain) return;
    const std::size_t start = shape.rows_offset + at * plain.piece_bytes;
    const std::optional<std::string_view> lines =
        file.lines(start, start + plain.piece_bytes, shape);
    std::optional<PlainPiece> piece =
        lines ? read_plain_piece(shape, *lines, plain.keep_ids) : std::nullopt;
    if (piece) pieces[at] = std::move(*piece);
    if (!piece) all_plain = false;
  });
  if (!all_plain) pieces.clear();
  return pieces;
}

// Sorted. None if there is anything to say about them.
std::vector<std::string> plain_labels(std::span<const PlainPiece> pieces, const RowShape& shape,
                                      const Limits& limits) {
  std::map<std::string, std::array<bool, 2>> uses;
  for (const PlainPiece& piece : pieces) {
    for (std::size_t at = 0; at < piece.labels.size(); ++at) {
      auto& [gold, predicted] = uses[piece.labels[at]];
      gold = gold || piece.is_gold[at];
      predicted = predicted || piece.is_predicted[at];
    }
  }
  std::vector<std::string> labels;
  std::set<std::string> keys{abstain_column, error_column};
  bool any_shared = false;
  for (const auto& [label, use] : uses) {
    if (!keys.insert(label_key(label)).second || (!use[0] && means_nothing(label)) ||
        label == shape.label_heading) {
      return {};
    }
    any_shared = any_shared || (use[0] && use[1]);
    labels.push_back(label);
  }
  if (!any_shared || labels.size() > limits.labels) labels.clear();
  return labels;
}

// False if an id stands twice.
bool gather_ids(std::span<PlainPiece> pieces, NameTable& ids) {
  for (PlainPiece& piece : pieces) {
    const std::string lines = std::move(piece.ids);
    for (std::size_t at = 0, end = 0; at < lines.size(); at = end + 1) {
      end = lines.find('\n', at);
      const std::size_t next = ids.size();
      if (ids.add(std::string_view(lines).substr(at, end - at)) != next) return false;
    }
  }
  const bool distinct = have_distinct_ids(pieces);
  for (PlainPiece& piece : pieces) piece.id_hashes = std::vector<std::uint64_t>();
  return distinct;
}

// False if an id stands twice.
bool gather_rows(std::span<PlainPiece> pieces, Outcomes& outcomes, NameTable& ids) {
  std::vector<std::size_t> starts{0};
  for (const PlainPiece& piece : pieces) starts.push_back(starts.back() + piece.answers.size());
  outcomes.case_count = outcomes.unit_count = starts.back();
  bool distinct = true;
  parallel_for(2, 0, [&](std::size_t job) {
    if (job == 0) outcomes.rows = large_vector<Outcome>(starts.back());
    if (job == 1) distinct = gather_ids(pieces, ids);
  });
  if (!distinct) return false;
  parallel_for(pieces.size(), 0, [&](std::size_t number) {
    const PlainPiece& piece = pieces[number];
    std::vector<LabelId> final_id;
    final_id.reserve(piece.labels.size());
    for (const std::string& label : piece.labels) {
      final_id.push_back(std::ranges::lower_bound(outcomes.labels, label) -
                         outcomes.labels.begin());
    }
    for (std::size_t at = 0; at < piece.answers.size(); ++at) {
      Outcome& row = outcomes.rows[starts[number] + at];
      row.gold = final_id[piece.answers[at][0]];
      row.predicted = row.raw = final_id[piece.answers[at][1]];
      row.item = row.unit = starts[number] + at;
      if (!piece.confidences.empty()) row.confidence = piece.confidences[at];
    }
  });
  return true;
}

Totals gather_totals(std::span<const PlainPiece> pieces) {
  TotalsBuilder totals;
  for (const PlainPiece& piece : pieces) {
    for (const Mistake& mistake : piece.mistakes) {
      totals.add({.id = mistake.id,
                  .label = mistake.label,
                  .predicted = mistake.predicted,
                  .confidence = mistake.confidence});
    }
  }
  return totals.finish();
}

}  // namespace

std::optional<LoadedRun> load_plain_run(const RunSource& source, const LoadOptions& options,
                                        const PlainOptions& plain) {
  std::error_code not_a_file;
  const std::size_t size = std::filesystem::file_size(source.predictions, not_a_file);
  if (not_a_file || source.predictions == "-" || source.record || options.min_confidence ||
      options.file.limits.case_bytes < plain.piece_bytes + longest_plain_row) {
    return std::nullopt;
  }
  const PlainFile file(source.predictions, size);
  std::string start;
  if (!file.read(0, shape_sample_bytes, start)) return std::nullopt;
  const auto shape = shape_of_rows(start, source.predictions.string(), options.file);
  if (!shape) return std::nullopt;
  std::vector<PlainPiece> pieces = read_pieces(file, *shape, plain);
  LoadedRun run{.source = source, .totals = gather_totals(pieces), .file = options.file};
  run.outcomes.labels = plain_labels(pieces, *shape, options.file.limits);
  run.outcomes.class_count = run.outcomes.labels.size();
  if (run.outcomes.labels.empty() || !gather_rows(pieces, run.outcomes, run.ids))
    return std::nullopt;
  return run;
}

LoadedRun load_run_alone(const RunSource& source, const LoadOptions& options) {
  std::optional<LoadedRun> run = load_plain_run(source, options, {.keep_ids = false});
  return run ? std::move(*run) : load_run(source, options);
}

}  // namespace assay
