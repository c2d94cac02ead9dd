#include "classifiers/tokenisers/vocabulary.h"

#include <algorithm>

namespace assay {

Pieces::Pieces(std::vector<std::string> texts) : texts_(std::move(texts)) {
  table_.reserve(texts_.size());
  for (std::size_t id = 0; id < texts_.size(); ++id) {
    const std::uint32_t number = table_.add(texts_[id]);
    ids_.resize(table_.size());
    ids_[number] = static_cast<std::int32_t>(id);
    longest_ = std::max(longest_, texts_[id].size());
  }
}

}  // namespace assay
