#pragma once

#include <functional>
#include <string>
#include <vector>

#include "classifiers/llm/chat.h"
#include "classifiers/llm/template.h"
#include "support/limits.h"

namespace assay {

// One message of a prompt, before it is filled.
struct Turn {
  std::string role;
  std::vector<Template> texts;  // Its content, or each part of that which is a text.
  std::string as_written;       // As in a Message.

  Message filled(const std::function<std::string(const Template&)>& fill) const;
};

// A JSON list of messages, bare or under "messages".
std::vector<Turn> read_conversation(const TaskFile& file, const Limits& limits);

// Refuses a conversation where the text of one message is wanted.
void refuse_conversation(const TaskFile& file);

}  // namespace assay
