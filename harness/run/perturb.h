#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/classifier.h"
#include "corpus/case.h"
#include "corpus/task.h"

namespace assay {

// Changes to a case that should not change its label.
std::vector<std::string> perturbation_names();

// It changes the prompt and not the text.
constexpr std::string_view label_order_perturbation = "label-order";

// A case as one perturbation leaves it.
struct Variant {
  std::string name;
  std::string text;
  NamedTexts texts;
  std::uint64_t label_order = 0;

  // It refers to this variant.
  Query applied_to(Query plain) const;
};

// The same for a case's id and a seed, whatever else is asked.
Variant variant_of(const Case& item, const std::string& name, const Task& task, std::uint64_t seed);

}  // namespace assay
