#pragma once

#include <string>

#include "classifiers/spec.h"
#include "support/json/json.h"
#include "support/limits.h"

namespace assay {

// The user's own JSON schema or tools: the SPEC's `schema`, `tools` and `tool_choice`. Each is sent
// as it is, in the envelope that the provider wants.
class OwnFormat {
 public:
  OwnFormat() = default;
  OwnFormat(const Spec& spec, const Limits& limits);

  bool has_schema() const { return !schema_.empty(); }
  bool has_tools() const { return !tools_.empty(); }
  std::string source() const { return schema_ + tools_ + tool_choice_; }

  bool offers_tool(const std::string& name) const;

  // With "name" and "schema", as OpenAI takes it.
  Json named_schema() const;

  // Each adds "tools" and "tool_choice" to a request, if there are any.
  void add_openai_tools(Json& request) const;
  void add_anthropic_tools(Json& request) const;

 private:
  std::string schema_;
  std::string tools_;
  std::string tool_choice_;
};

// A tool call as a reply's text: its arguments, and "tool_name".
std::string tool_call_text(const std::string& name, const Json& arguments);

}  // namespace assay
