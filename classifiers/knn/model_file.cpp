#include "classifiers/knn/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "classifiers/knn/soundness.h"
#include "support/hash.h"
#include "support/io/archive.h"

namespace assay {

// The layout of the file. A change to it, or to what a stored number means, is a new format.

void fields(auto& archive, Either<Label> auto& it) {
  archive(it.name, it.description, it.mitigation);
}
void fields(auto& archive, Either<TaskFile> auto& it) { archive(it.origin, it.content); }
void fields(auto& archive, Either<Task> auto& it) {
  archive(it.name, it.origin, it.description, it.labels, it.abstain, it.min_confidence, it.prompt,
          it.rules, it.preprocessing, it.excerpt_bytes);
}
void fields(auto& archive, Either<std::pair<std::string, std::string>> auto& it) {
  archive(it.first, it.second);
}
void fields(auto& archive, Either<EmbedderRecord> auto& it) {
  archive(it.identity, it.target, it.settings);
}
void fields(auto& archive, Either<TermVocabulary> auto& it) {
  archive(it.terms, it.rarities, it.unknown_rarity, it.max_terms_a_text, it.counts_repeats);
}
void fields(auto& archive, Either<FeatureScale> auto& it) {
  archive(it.name, it.median, it.spread, it.mean, it.deviation, it.missing_share);
}
void fields(auto& archive, Either<FeatureScales> auto& it) {
  archive(it.features, it.knows_bare_cases);
}
void fields(auto& archive, Either<TrainingSet> auto& it) {
  archive(it.label_names, it.label_sizes, it.ids, it.labels);
}
void fields(auto& archive, Either<SparseEntry> auto& it) { archive(it.column, it.value); }
void fields(auto& archive, Either<SparseRows> auto& it) { archive(it.columns, it.rows); }
void fields(auto& archive, Either<Vectors> auto& it) { archive(it.dimensions, it.values); }
void fields(auto& archive, Either<VectorModel> auto& it) {
  archive(it.weights, it.intercepts, it.unconverged);
}
void fields(auto& archive, Either<Space> auto& it) {
  archive(it.measure, it.dense, it.unrelated, it.centre, it.descriptions, it.vector_model, it.c);
}
void fields(auto& archive, Either<Source> auto& it) {
  archive(it.unrelated, it.share, it.with_local_fit, it.with_descriptions, it.with_vector);
}
void fields(auto& archive, Either<MetaModel> auto& it) {
  archive(it.features.sources, it.features.k, it.features.balanced, it.weights, it.temperature,
          it.familiar_similarity, it.log_loss);
}
void fields(auto& archive, Either<Signs> auto& it) {
  archive(it.texts, it.labels, it.fallbacks, it.vectors);
}
void fields(auto& archive, Either<LabelScheme> auto& it) { archive(it.kind, it.order); }
void fields(auto& archive, Either<Tagger> auto& it) {
  archive(it.regressions, it.vote_weights, it.thresholds);
}
void fields(auto& archive, Either<Trained> auto& it) {
  archive(it.task, it.embedder, it.reading.kind_of_text, it.reading.scales, it.model.training,
          it.model.spaces, it.model.meta_model, it.model.text_meta_model, it.model.held_out,
          it.fingerprints);
}

namespace {

constexpr std::string_view magic = "assay model ";
// Format 2 is format 1 and then the signs. A model without signs is written as format 1.
// Format 3, for a task that is not single, is its kind, format 2 and then the tagger.
constexpr std::string_view plain_format = "1";
constexpr std::string_view signs_format = "2";
constexpr std::string_view kinds_format = "3";
constexpr std::size_t checksum_size = 64;
constexpr std::size_t checksum_start = magic.size() + plain_format.size() + 1;
constexpr std::size_t body_start = checksum_start + checksum_size + 1;

Error damaged(const Path& path) {
  return {Place{path.string()},
          "the model file is damaged or cut short",
          {"copy it again, or make a new one with `assay train`"}};
}

std::string read_checked(const Path& path) {
  std::string bytes = read_bytes(path);
  const std::string_view all = bytes;
  if (!all.starts_with(magic)) {
    if (magic.starts_with(all)) throw damaged(path);
    throw Error(Place{path.string()}, "this is not a model file", {"`assay train` writes one"});
  }
  if (all.size() < body_start) throw damaged(path);
  const std::size_t line_end = all.find_first_not_of("0123456789", magic.size());
  if (line_end >= body_start || line_end == magic.size() || all[line_end] != '\n') {
    throw damaged(path);
  }
  if (const auto found = all.substr(magic.size(), line_end - magic.size());
      found != plain_format && found != signs_format && found != kinds_format) {
    throw Error(Place{path.string()},
                fmt::format("the model is of format {}, and this assay reads up to {}", found,
                            kinds_format),
                {"use the assay that wrote it, or train it again"});
  }
  if (all.substr(checksum_start, checksum_size + 1) != sha256(all.substr(body_start)) + '\n') {
    throw damaged(path);
  }
  return bytes;
}

bool has_format(std::string_view bytes, std::string_view format) {
  return bytes.substr(magic.size()).starts_with(format);
}

void expect_signs(MetaModel& meta_model) {
  if (!meta_model.features.sources.empty()) meta_model.features.sources.front().with_signs = true;
}

auto lexical_space(auto& trained) {
  return std::ranges::find(trained.model.spaces, Measure::lexical, &Space::measure);
}

}  // namespace

std::string model_file_bytes(const Trained& trained) {
  ArchiveWriter archive;
  const bool has_kind = trained.task.scheme.kind != TaskKind::single;
  if (has_kind) archive(trained.task.scheme);
  archive(trained);
  if (trained.reading.lexical) {
    archive(trained.reading.lexical->vocabularies(), lexical_space(trained)->sparse.vectors());
  }
  const bool has_signs = !trained.reading.signs.texts.empty();
  if (has_signs || has_kind) archive(trained.reading.signs);
  if (has_kind) archive(trained.model.tagger);
  const std::string_view format = has_kind ? kinds_format : has_signs ? signs_format : plain_format;
  archive.bytes.insert(0, fmt::format("{}{}\n{}\n", magic, format, sha256(archive.bytes)));
  return std::move(archive.bytes);
}

ModelFile read_model_file(const Path& path, std::size_t threads) {
  const std::string bytes = read_checked(path);
  ArchiveReader archive(std::string_view(bytes).substr(body_start));
  ModelFile file{.checksum = bytes.substr(checksum_start, checksum_size)};
  Trained& trained = file.trained;
  if (has_format(bytes, kinds_format)) archive(trained.task.scheme);
  archive(trained);
  if (const auto space = lexical_space(trained); space != trained.model.spaces.end()) {
    std::vector<TermVocabulary> vocabularies;
    SparseRows vectors;
    archive(vocabularies, vectors);
    const TextViews& views = trained.reading.views();
    if (vocabularies.size() != views.wordings.size() || !is_sound(vocabularies, vectors))
      throw damaged(path);
    trained.reading.lexical.emplace(std::move(vocabularies), views, threads);
    space->sparse = SparseIndex(std::move(vectors));
  }
  if (!has_format(bytes, plain_format)) archive(trained.reading.signs);
  if (has_format(bytes, kinds_format)) archive(trained.model.tagger);
  if (trained.model.tagger)
    trained.model.tagger->names = members_of_sets(trained.model.training).names;
  if (!trained.reading.signs.texts.empty()) {
    expect_signs(trained.model.meta_model);
    if (trained.model.text_meta_model) expect_signs(*trained.model.text_meta_model);
  }
  if (archive.ran_out() || !archive.at_end() || !is_sound(trained)) throw damaged(path);
  return file;
}

Task read_model_task(const Path& path) {
  const std::string bytes = read_checked(path);
  ArchiveReader archive(std::string_view(bytes).substr(body_start));
  Task task;
  if (has_format(bytes, kinds_format)) archive(task.scheme);
  archive(task);
  if (archive.ran_out() || task.scheme.kind > TaskKind::ordinal) throw damaged(path);
  return task;
}

}  // namespace assay
