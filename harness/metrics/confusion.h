#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "harness/metrics/outcomes.h"

namespace assay {

struct ConfusionCell {
  LabelId gold = 0;
  LabelId predicted = 0;
  std::int64_t count = 0;
};

// The cells that are not 0, by gold label and then by predicted label.
std::vector<ConfusionCell> confusion_cells(std::span<const Outcome> rows);

// The sums of a confusion matrix, which are all that its figures need.
struct Margins {
  explicit Margins(const Classes& classes)
      : gold(classes.names().size()),
        predicted(gold.size()),
        right(gold.size()),
        class_count(classes.size()),
        space(classes.space) {}

  void add(LabelId gold_label, LabelId predicted_label, double count) {
    if (has_sets())
      return add_sets(space->members_of(gold_label), space->members_of(predicted_label),
                      gold_label == predicted_label, count);
    gold[gold_label] += count;
    predicted[predicted_label] += count;
    if (gold_label == predicted_label) right[gold_label] += count;
    total += count;
    if (space != nullptr) add_in_space(gold_label, predicted_label, count);
  }

  // A case with one class on each side, also where others have several.
  void add_classes(LabelId gold_class, LabelId predicted_class, double count);

  bool has_sets() const { return space != nullptr && space->has_sets(); }

  std::vector<double> gold;
  std::vector<double> predicted;
  std::vector<double> right;
  double total = 0;
  std::size_t class_count;  // Labels from here on are `(abstain)` and `(error)`.
  const LabelSpace* space;
  double weightless_classes = 0;  // That occur only in cases of weight 0.

  // Sums over the cases, each for its kind of task.
  double exact_sets = 0;
  double f1s_of_sets = 0;
  double distances = 0;
  std::array<double, 2> ranks{};  // Of gold and of predictions.
  double squared_ranks = 0;
  double squared_rank_gaps = 0;
  std::array<double, 2> in_scope{};  // All, and those that are right.
  std::array<double, 2> out_of_scope{};

 private:
  void add_sets(std::span<const LabelId> gold_set, std::span<const LabelId> answer, bool is_exact,
                double count);
  void add_in_space(LabelId gold_label, LabelId predicted_label, double count);
};

// Of sets, the share that match exactly.
double accuracy(const Margins& margins);
double f1(const Margins& margins, LabelId label);

// Over the classes that occur in gold or in predictions.
double macro_f1(const Margins& margins);
double weighted_f1(const Margins& margins);

// The mean recall over gold labels.
double balanced_accuracy(const Margins& margins);

// Matthews' correlation coefficient; 0 when gold or predictions are all one label.
double mcc(const Margins& margins);

// Cohen's kappa; undefined when gold and predictions are all the same one label.
std::optional<double> kappa(const Margins& margins);

// Over all pairs of a case and a class.
double micro_f1(const Margins& margins);
double hamming_loss(const Margins& margins);

// The mean of each case's F1. As in scikit-learn, that of two empty sets is 0.
double samples_f1(const Margins& margins);

double mean_absolute_error(const Margins& margins);

// Cohen's kappa, with a disagreement weighed by the square of its gap in rank.
std::optional<double> quadratic_kappa(const Margins& margins);

std::optional<double> in_scope_accuracy(const Margins& margins);
std::optional<double> out_of_scope_recall(const Margins& margins);

}  // namespace assay
