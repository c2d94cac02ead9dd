#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "classifiers/llm/chat.h"
#include "classifiers/llm/reply_form.h"
#include "classifiers/llm/template.h"
#include "classifiers/registry.h"

namespace assay {

// The messages for a case: the user's own templates, and ours for whatever they leave open.
class Prompt {
 public:
  Prompt(const Spec& spec, const Context& context, const ReplyForm& form);

  // Refuses a placeholder that none of these cases can fill.
  void check_columns(std::span<const Query> queries) const;

  bool takes_examples() const;

  // `text` stands for the query's own, which may have been shortened.
  Chat chat_for(const Query& query, std::string_view text, const std::string& examples,
                bool examples_are_shared) const;

  std::string system_source() const { return system_ ? system_->source() : ""; }
  const std::string& user_source() const { return user_->source(); }

 private:
  std::vector<Template::Placeholder> placeholders() const;
  bool has(const std::string& name) const;
  bool names_texts_apart(const Query& query) const;
  void refuse_unshown_texts(const Query& query) const;

  std::optional<Template> system_;
  std::optional<Template> user_;
  std::map<std::string, std::string> task_values_;
  bool masks_columns_;
};

// `text` between tags that it cannot close.
std::string fenced(std::string_view text);

}  // namespace assay
