#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "classifiers/registry.h"

namespace assay {

// The training cases that a prompt shows: the SPEC's `shots` and `pick`.
class Shots {
 public:
  using Picked = std::vector<std::uint32_t>;

  Shots(const Spec& spec, const Context& context);
  ~Shots();

  std::size_t count() const { return count_; }
  bool are_shared() const { return !nearest_; }

  void train(std::span<const Example> examples);

  // For each query. A training case with the query's own text is never among the nearest.
  std::vector<Picked> pick(std::span<const Query> queries) const;

  std::vector<const Example*> examples(const Picked& picked) const;

  // The most that this can take, if the longest text of any fold has `longest_text` tokens.
  std::int64_t most_tokens(std::int64_t longest_text, std::int64_t around) const;

 private:
  struct Search;

  const Context& context_;
  std::size_t count_;
  bool nearest_;
  std::span<const Example> examples_;
  Picked fixed_;
  std::unique_ptr<Search> search_;
};

// Shortened, if it is long.
std::string shot_text(const Example& example);

// What {{examples}} stands for.
std::string written_shots(std::span<const Example* const> shots);

}  // namespace assay
