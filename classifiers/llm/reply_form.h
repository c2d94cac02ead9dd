#pragma once

#include <optional>
#include <string>

#include "classifiers/llm/chat.h"
#include "classifiers/registry.h"

namespace assay {

// How a model's words become a verdict: the SPEC's `reply`.
class ReplyForm {
 public:
  enum class Kind { verdict, label, json };

  ReplyForm(const Spec& spec, const Context& context);

  Kind kind() const { return kind_; }

  // A code fence, a thinking block or a sentence around the answer does no harm. A reply that
  // cannot be used gives a failed verdict.
  Verdict read(const Reply& reply) const;

  // What a model would say to give this label, for a shot.
  std::string reply_for(std::string_view label) const;

  // What to tell the model about a reply that failed.
  std::string repair_request(const Failure& failure) const;

  // The chance of the tokens that spell the label. Nothing if the tokens do not hold it.
  std::optional<double> chance_of_label(const Reply& reply, const std::string& label) const;

 private:
  Verdict read_json(const std::string& text) const;

  const Context& context_;
  Kind kind_ = Kind::verdict;
  bool seeks_label_ = false;  // Whether the user left it open where a reply has its label.
  std::string label_pointer_ = "/label";
  std::optional<std::string> confidence_pointer_;
};

}  // namespace assay
