#include "classifiers/llm/thinking.h"

#include "support/text/text.h"

namespace assay {

// Some chat templates put the opening tag in the prompt, so only the closing one is sought.
std::string_view after_thinking(std::string_view text) {
  text = trim(text);
  const bool starts_with_answer = text.starts_with('{') || text.starts_with("```");
  for (const std::string_view tag : {"</think>", "</thinking>", "</reasoning>"}) {
    if (const std::size_t at = text.find(tag); at != text.npos && !starts_with_answer) {
      return trim(text.substr(at + tag.size()));
    }
  }
  return text.starts_with("<think") ? "" : text;
}

}  // namespace assay
