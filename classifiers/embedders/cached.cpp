#include "classifiers/embedders/cached.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <optional>

#include "support/cache_store.h"
#include "support/hash.h"
#include "support/name_table.h"

namespace assay {
namespace {

static_assert(std::endian::native == std::endian::little, "stored vectors are little-endian");

class CachedEmbedder final : public Embedder {
 public:
  CachedEmbedder(std::unique_ptr<Embedder> embedder, std::size_t step_bytes, const Context& context,
                 const std::string& name)
      : embedder_(std::move(embedder)),
        identity_(embedder_->identity()),
        step_bytes_(step_bytes),
        progress_(context.progress) {
    if (context.use_cache && !context.dry_run) {
      store_.emplace(context.cache_folder / "embeddings.sqlite", context.notify, name);
    }
  }

  std::string identity() const override { return identity_; }

  Vectors embed(std::span<const std::string_view> texts) override {
    const std::scoped_lock lock(mutex_);
    std::vector<std::uint32_t> rows;
    rows.reserve(texts.size());
    std::vector<Wanted> wanted;
    std::vector<bool> is_wanted;
    for (const std::string_view text : texts) {
      const std::uint32_t row = keys_.add(Sha256().add_field(identity_).add(text).finish());
      rows.push_back(row);
      known_.resize(keys_.size());
      is_wanted.resize(keys_.size());
      if (!known_[row].empty() || is_wanted[row] || recall(row)) continue;
      is_wanted[row] = true;
      wanted.push_back({text, row});
    }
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

  void check_dimensions(std::size_t dimensions) {
    if (dimensions_ == 0) dimensions_ = dimensions;
    if (dimensions_ == dimensions) return;
    throw Error(fmt::format("{} has given vectors of {} numbers and of {}", identity_, dimensions_,
                            dimensions),
                {"if the server now has another model of that name, use --no-cache, or "
                 "`assay cache prune --part embeddings`"});
  }

  bool recall(std::uint32_t row) {
    const std::optional<std::string> bytes = store_ ? store_->find(keys_[row]) : std::nullopt;
    if (!bytes || bytes->empty() || bytes->size() % sizeof(float) != 0) return false;
    check_dimensions(bytes->size() / sizeof(float));
    known_[row].resize(dimensions_);
    std::memcpy(known_[row].data(), bytes->data(), bytes->size());
    return true;
  }

  void compute(std::span<const Wanted> wanted) {
    for (std::size_t done = 0; done < wanted.size();) {
      progress_("embedding", done, wanted.size());
      std::vector<std::string_view> texts;
      for (std::size_t bytes = 0; bytes < step_bytes_ && done + texts.size() < wanted.size();) {
        texts.push_back(wanted[done + texts.size()].text);
        bytes += texts.back().size() + 1;
      }
      remember(wanted.subspan(done, texts.size()), embedder_->embed(texts));
      done += texts.size();
    }
    if (!wanted.empty()) progress_("embedding", wanted.size(), wanted.size());
  }

  void remember(std::span<const Wanted> wanted, const Vectors& vectors) {
    check_dimensions(vectors.dimensions);
    std::vector<CacheStore::Entry> entries;
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      const std::span<const float> vector = vectors[at];
      known_[wanted[at].row].assign(vector.begin(), vector.end());
      entries.emplace_back(
          keys_[wanted[at].row],
          std::string_view(reinterpret_cast<const char*>(vector.data()), vector.size_bytes()));
    }
    if (store_) store_->put_all(entries);
  }

  std::unique_ptr<Embedder> embedder_;
  std::string identity_;
  std::size_t step_bytes_;
  Progress progress_;
  std::mutex mutex_;
  std::optional<CacheStore> store_;
  NameTable keys_;
  std::vector<std::vector<float>> known_;  // By a key's number; empty until it is embedded.
  std::size_t dimensions_ = 0;
};

}  // namespace

std::unique_ptr<Embedder> with_cache(std::unique_ptr<Embedder> embedder, std::size_t step_bytes,
                                     const Context& context, const std::string& name) {
  return std::make_unique<CachedEmbedder>(std::move(embedder), step_bytes, context, name);
}

}  // namespace assay
