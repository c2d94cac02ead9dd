#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "classifiers/verdict.h"
#include "corpus/case.h"

namespace assay {

// What a classifier may know of a case. It refers to the case, which outlives the classifier's use.
struct Query {
  std::string_view id;
  std::string_view text;
  const Features* features = nullptr;  // Null when there are none.
  const Slices* slices = nullptr;      // Likewise.
  int repeat = 0;
  std::string_view text_name;         // The column of its one text.
  const NamedTexts* texts = nullptr;  // If it has several; `text` is then all of them, joined.
  std::uint64_t label_order = 0;      // If not 0, the seed of another order to list the labels in.
};

// A case to learn from.
struct Example {
  Query query;
  std::string_view label;
  std::string_view group;  // Empty when the case stands alone.
};

using Identity = std::map<std::string, std::string>;

// Takes the verdict on `queries[index]`. Safe to call from any thread. What it throws, `classify`
// lets through.
using Deliver = std::function<void(std::size_t index, Verdict verdict)>;

// What asking a language model would take.
struct Forecast {
  std::vector<std::pair<std::string, std::string>> first_prompt;  // Role and content.
  Usage usage;
};

// Turns texts into verdicts. It is never shown the label of a text that it is asked about.
class Classifier {
 public:
  virtual ~Classifier() = default;

  // Everything but the training cases that can change a verdict. Runs and caches are keyed by it.
  virtual Identity identity() const = 0;

  // Whether `train` must come before `classify`.
  virtual bool learns() const { return false; }

  // False if a verdict may cost money, which its usage then states where it is known.
  virtual bool is_free() const { return true; }

  // Shows, once and before all else, every query that may come, to check and size things by. It is
  // nothing to learn from.
  virtual void foresee(std::span<const Query> /*queries*/) {}

  // Forgets any earlier training; it is called once a fold. There is at least one example, their
  // order does not depend on the corpus's, and they stay valid until the next call.
  virtual void train(std::span<const Example> /*examples*/) {}

  // Calls `deliver` once a query, in any order. A text that cannot be judged gets a failed
  // verdict; only a fault that dooms the whole run throws.
  virtual void classify(std::span<const Query> queries, const Deliver& deliver) = 0;

  // What `classify` would send and spend, found without sending anything.
  virtual std::optional<Forecast> forecast(std::span<const Query> /*queries*/) {
    return std::nullopt;
  }

  // The content of a model file for the latest training, if this kind can be stored.
  virtual std::optional<std::string> stored_model() const { return std::nullopt; }

  // Whether it came from a model file, and that model learnt from this very text.
  virtual bool was_trained_on(const Query& /*query*/) const { return false; }

  // Whether it is shown the labels in an order, and heeds a query's `label_order`.
  virtual bool lists_labels() const { return false; }

  // Whether it learnt from labelled cases that assay knows nothing of.
  virtual bool was_trained_elsewhere() const { return false; }

  // What the latest training chose or the run found out, to be stored with the run.
  virtual Identity findings() const { return {}; }

  // What it has spent since the last call that is in no verdict's usage, such as on training.
  virtual Usage take_overhead() { return {}; }

  // Whether it costs nothing to train it on fewer of the same cases, and ask the same queries
  // again.
  virtual bool retrains_for_free() const { return is_free(); }
};

}  // namespace assay
