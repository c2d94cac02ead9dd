#pragma once

#include <string>
#include <string_view>

#include "corpus/task.h"

namespace assay {

// "card arrival" for card_arrival, CARD-ARRIVAL or cardArrival. Empty for a name that is no word,
// such as 3, B or LABEL_3.
std::string name_in_words(std::string_view name);

// What a text of that label can be compared with: its description, else its name in words.
std::string label_text(const Task& task, const std::string& name);

}  // namespace assay
