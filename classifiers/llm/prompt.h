#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/llm/chat.h"
#include "classifiers/llm/conversation.h"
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

  // Those of the task that the user's own list of labels leaves out.
  std::vector<std::string> labels_left_out(const OwnFormat& format) const;

  bool lists_labels() const;
  bool has_shots_as_turns() const { return shot_turn() != nullptr; }
  bool takes_examples() const { return has("examples") || has_shots_as_turns(); }

  // What a shot takes beside its text and answer.
  std::int64_t tokens_around_a_shot() const;

  // `text` stands for the query's own, which may have been shortened.
  Chat chat_for(const Query& query, std::string_view text, std::span<const Example* const> shots,
                bool shots_are_shared) const;

  const std::string& system_source() const { return system_source_; }
  const std::string& user_source() const { return user_source_; }

 private:
  // By a placeholder's name.
  using Values = std::map<std::string, std::string>;

  void take_two_messages(const Spec& spec, const Limits& limits);
  Values values_of_task(std::uint64_t label_order) const;
  std::vector<const Template*> templates() const;
  std::vector<Template::Placeholder> placeholders() const;
  bool has(const std::string& name) const;
  bool tells_of_the_case(const Template::Placeholder& placeholder) const;
  const Turn* shot_turn() const;
  bool names_texts_apart(const Query& query) const;
  void refuse_unshown_texts(const Query& query) const;
  void refuse_single_braces(const Query& query) const;
  std::string value_of_case(const Query& query, std::string_view text,
                            const std::string& name) const;

  const Task& task_;
  const ReplyForm& form_;
  std::vector<Turn> turns_;
  bool is_verbatim_ = false;
  bool names_the_choices_ = false;  // Whether ours lists the labels, since the user's does not.
  std::string system_source_;
  std::string user_source_;
  Values task_values_;
  bool masks_columns_;
};

// `text` between tags that it cannot close.
std::string fenced(std::string_view text);

}  // namespace assay
