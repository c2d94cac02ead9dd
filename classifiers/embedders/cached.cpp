#include "classifiers/embedders/cached.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "classifiers/drift.h"
#include "classifiers/remote/tokens.h"
#include "classifiers/usage.h"
#include "support/hash.h"
#include "support/io/cache_store.h"
#include "support/text/name_table.h"

namespace assay {
namespace {

static_assert(std::endian::native == std::endian::little, "stored vectors are little-endian");

// One model gives one text the same vector but for rounding.
constexpr double least_cosine_of_one_model = 0.995;

// A hosted model's entry ends in the tokens that it took, and this byte.
constexpr char tokens_mark = '$';

class CachedEmbedder final : public Embedder {
 public:
  CachedEmbedder(std::unique_ptr<Embedder> embedder, std::size_t step_bytes, const Context& context,
                 const std::string& name)
      : embedder_(std::move(embedder)),
        identity_(embedder_->identity()),
        step_bytes_(step_bytes),
        progress_(context.progress),
        notify_(context.notify),
        seed_(context.seed),
        checks_(!embedder_->is_local() && context.use_cache && !context.trust_cache) {
    const Path& folder = context.use_cache ? context.cache_folder : context.scratch_folder;
    const Path file = folder / "embeddings.sqlite";
    std::error_code absent;
    if (!folder.empty() && (!context.dry_run || (!is_local() && exists(file, absent)))) {
      store_.emplace(file, context.notify, name);
    }
  }

  std::string identity() const override { return identity_; }
  bool is_local() const override { return embedder_->is_local(); }
  Usage take_usage() override { return std::exchange(usage_ += embedder_->take_usage(), {}); }

  void foresee(std::span<const std::string_view> texts) override {
    std::vector<std::uint32_t> rows;
    const std::size_t seen = keys_.size();
    std::vector<Wanted> wanted = unknown_among(texts, rows);
    std::erase_if(wanted, [&](const Wanted& each) { return each.row < seen || recall(each); });
    embedder_->foresee(texts_in(wanted));
  }

  Vectors embed(std::span<const std::string_view> texts) override {
    const std::scoped_lock lock(mutex_);
    std::vector<std::uint32_t> rows;
    std::vector<Wanted> wanted = unknown_among(texts, rows);
    if (checks_ && store_) check_old_entries(wanted);
    std::erase_if(wanted, [&](const Wanted& each) { return recall(each); });
    compute(wanted);

    Vectors vectors{.dimensions = dimensions_};
    vectors.values.reserve(rows.size() * dimensions_);
    for (const std::uint32_t row : rows) {
      vectors.values.insert(vectors.values.end(), known_[row].begin(), known_[row].end());
    }
    return vectors;
  }

 private:
  struct Wanted {
    std::string_view text;
    std::uint32_t row;
  };

  struct Stored {
    std::vector<float> vector;
    float tokens = 0;
    double age_seconds = 0;
  };

  static std::vector<std::string_view> texts_in(std::span<const Wanted> wanted) {
    std::vector<std::string_view> texts;
    for (const Wanted& each : wanted) texts.push_back(each.text);
    return texts;
  }

  // Each once. `rows` gets the row of every text.
  std::vector<Wanted> unknown_among(std::span<const std::string_view> texts,
                                    std::vector<std::uint32_t>& rows) {
    rows.reserve(texts.size());
    std::vector<Wanted> wanted;
    std::vector<bool> is_wanted;
    for (const std::string_view text : texts) {
      const std::uint32_t row = keys_.add(Sha256().add_field(identity_).add(text).finish());
      rows.push_back(row);
      known_.resize(keys_.size());
      is_wanted.resize(keys_.size());
      if (!known_[row].empty() || is_wanted[row]) continue;
      is_wanted[row] = true;
      wanted.push_back({text, row});
    }
    return wanted;
  }

  void check_dimensions(std::size_t dimensions) {
    if (dimensions_ == 0) dimensions_ = dimensions;
    if (dimensions_ == dimensions) return;
    throw Error(fmt::format("{} has given vectors of {} numbers and of {}", identity_, dimensions_,
                            dimensions),
                {"if the server now has another model of that name, use --no-cache, or "
                 "`assay cache prune --part embeddings`"});
  }

  std::optional<Stored> find(const Wanted& wanted) {
    const auto found = store_ && !drifted_ ? store_->find_dated(keys_[wanted.row]) : std::nullopt;
    if (!found) return std::nullopt;
    const std::string& bytes = found->value;
    const bool has_tokens = bytes.size() % sizeof(float) == 1 && bytes.back() == tokens_mark;
    if (bytes.size() < 2 * sizeof(float) || (bytes.size() % sizeof(float) != 0 && !has_tokens))
      return std::nullopt;
    Stored stored{.vector = std::vector<float>(bytes.size() / sizeof(float)),
                  .age_seconds = found->age_seconds()};
    std::memcpy(stored.vector.data(), bytes.data(), stored.vector.size() * sizeof(float));
    if (has_tokens) {
      stored.tokens = stored.vector.back();
      stored.vector.pop_back();
    } else if (!is_local()) {
      stored.tokens = static_cast<float>(estimate_tokens(wanted.text));
    }
    return stored;
  }

  void check_old_entries(std::span<const Wanted> wanted) {
    std::vector<Wanted> old;
    std::ranges::copy_if(wanted, std::back_inserter(old), [&](const Wanted& each) {
      return find(each).value_or(Stored{}).age_seconds >= unchecked_seconds;
    });
    std::vector<Wanted> sample;
    for (const std::size_t at : drift_sample(old.size(), seed_)) sample.push_back(old[at]);
    if (sample.empty()) return;
    Vectors fresh;
    try {
      fresh = embedder_->embed(texts_in(sample));
    } catch (const Error& fault) {
      throw cache_unchecked(fault);
    }
    usage_ += paid_in_vain(embedder_->take_usage());
    for (std::size_t at = 0; at < sample.size() && !drifted_; ++at) {
      const std::vector<float> stored = find(sample[at]).value_or(Stored{}).vector;
      drifted_ = stored.size() != fresh.dimensions ||
                 std::inner_product(stored.begin(), stored.end(), fresh[at].begin(), 0.0) <
                     least_cosine_of_one_model;
    }
    if (drifted_)
      notify_(identity_ + " no longer gives its cached vectors, so every text is embedded afresh");
  }

  bool recall(const Wanted& wanted) {
    std::optional<Stored> stored = find(wanted);
    if (!stored) return false;
    check_dimensions(stored->vector.size());
    known_[wanted.row] = std::move(stored->vector);
    if (is_local()) return true;
    const bool is_counted = stored->tokens > 0 || embedder_->cost_of(1) == 0;
    usage_ += {.cached_replies = 1,
               .cost_usd = embedder_->cost_of(0),
               .full_cost_usd = is_counted ? embedder_->cost_of(stored->tokens) : std::nullopt,
               .cache_age_seconds = stored->age_seconds};
    return true;
  }

  void compute(std::span<const Wanted> wanted) {
    for (std::size_t done = 0; done < wanted.size();) {
      progress_("embedding", done, wanted.size());
      std::size_t count = 0;
      std::size_t bytes = 0;
      while (bytes < step_bytes_ && done + count < wanted.size())
        bytes += wanted[done + count++].text.size() + 1;
      const std::span<const Wanted> step = wanted.subspan(done, count);
      const Vectors vectors = embedder_->embed(texts_in(step));
      const Usage usage = embedder_->take_usage();
      usage_ += usage;
      remember(step, vectors, static_cast<double>(usage.input_tokens) / static_cast<double>(bytes));
      done += count;
    }
    if (!wanted.empty()) progress_("embedding", wanted.size(), wanted.size());
  }

  void remember(std::span<const Wanted> wanted, const Vectors& vectors, double tokens_a_byte) {
    check_dimensions(vectors.dimensions);
    std::vector<std::string> values(wanted.size());
    std::vector<CacheStore::Entry> entries;
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      const std::span<const float> vector = vectors[at];
      known_[wanted[at].row].assign(vector.begin(), vector.end());
      values[at].assign(reinterpret_cast<const char*>(vector.data()), vector.size_bytes());
      if (!is_local()) {
        const auto tokens =
            static_cast<float>(tokens_a_byte * static_cast<double>(wanted[at].text.size() + 1));
        values[at].append(reinterpret_cast<const char*>(&tokens), sizeof tokens) += tokens_mark;
      }
      entries.emplace_back(keys_[wanted[at].row], values[at]);
    }
    if (store_) store_->put_all(entries);
  }

  std::unique_ptr<Embedder> embedder_;
  std::string identity_;
  std::size_t step_bytes_;
  Progress progress_;
  Notify notify_;
  std::uint64_t seed_;
  bool checks_;
  bool drifted_ = false;
  std::mutex mutex_;
  std::optional<CacheStore> store_;
  NameTable keys_;
  std::vector<std::vector<float>> known_;  // By a key's number; empty until it is embedded.
  std::size_t dimensions_ = 0;
  Usage usage_;
};

}  // namespace

std::unique_ptr<Embedder> with_cache(std::unique_ptr<Embedder> embedder, std::size_t step_bytes,
                                     const Context& context, const std::string& name) {
  return std::make_unique<CachedEmbedder>(std::move(embedder), step_bytes, context, name);
}

}  // namespace assay
