#include "python/engine/python_classifier.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "classifiers/hf/model_labels.h"
#include "classifiers/verdict_json.h"
#include "corpus/label_sets.h"
#include "python/engine/answers.h"
#include "support/text/redact.h"
#include "support/text/text.h"

namespace assay::python {
namespace {

using namespace nb::literals;

nb::object text_for(const Query& query) {
  return query.texts == nullptr ? nb::cast(query.text) : nb::make_tuple(query.text, *query.texts);
}

class PythonClassifier : public Classifier {
 public:
  PythonClassifier(Spec spec, const Context& context, nb::handle model, Caller& caller)
      : spec_(std::move(spec)), context_(context), model_(model), caller_(caller) {
    bool gives_several = false;
    caller_.ask([&] {
      identity_ = nb::cast<Identity>(model_.attr("identity"));
      learns_ = nb::cast<bool>(model_.attr("learns"));
      is_free_ = nb::cast<bool>(model_.attr("is_free"));
      output_names_ = nb::cast<std::vector<std::string>>(model_.attr("outputs"));
      gives_several = nb::cast<bool>(model_.attr("gives_several"));
    });
    if (!output_names_.empty())
      outputs_.emplace(output_names_, gives_several ? std::optional(0.5) : std::nullopt, spec_,
                       context);
  }

  Identity identity() const override { return identity_; }
  bool learns() const override { return learns_; }
  bool is_free() const override { return is_free_; }
  bool was_trained_elsewhere() const override { return outputs_.has_value(); }

  void train(std::span<const Example> examples) override {
    call([&] {
      nb::list texts;
      nb::list labels;
      for (const Example& example : examples) {
        texts.append(text_for(example.query));
        labels.append(members_of(example.label));
      }
      return model_.attr("train")(texts, labels, task());
    });
  }

  void classify(std::span<const Query> queries, const Deliver& deliver) override {
    // A function that forgot to return must not become a score, so None waits for a first label.
    std::vector<std::size_t> silent;
    const auto take = [&](std::size_t index, const std::string& kind, const std::string& content,
                          const std::string& traceback, std::optional<double> seconds) {
      if (index >= queries.size()) throw nb::index_error();
      if (kind.empty() && content == "null" && !has_answered_) return silent.push_back(index);
      Verdict verdict = kind.empty() ? verdict_in(content) : failure_of(kind, content, traceback);
      verdict.seconds = seconds;
      has_answered_ = has_answered_ || !verdict.error;
      if (has_answered_) {
        for (const std::size_t other : std::exchange(silent, {})) deliver(other, {});
      }
      deliver(index, std::move(verdict));
      caller_.pass_on_news();
    };
    // Only this call owns it, since a traceback may keep the Python function for longer.
    const auto owned = std::make_shared<const decltype(take)>(take);
    call([&] {
      nb::list texts;
      for (const Query& query : queries) texts.append(text_for(query));
      const auto send = [weak = std::weak_ptr(owned)](
                            std::size_t index, const std::string& kind, const std::string& content,
                            const std::string& traceback, std::optional<double> seconds) {
        if (const auto alive = weak.lock()) (*alive)(index, kind, content, traceback, seconds);
      };
      return model_.attr("classify")(texts, task(),
                                     nb::cpp_function(send, "index"_a, "kind"_a, "content"_a,
                                                      "traceback"_a, "seconds"_a.none()));
    });
    for (const std::size_t index : silent)
      deliver(index, failed_verdict("malformed", "it returned None, and never a label"));
  }

 private:
  // The method returns None, or why the run is doomed and the mends.
  void call(const std::function<nb::object()>& method) {
    std::optional<std::vector<std::string>> doom;
    caller_.ask([&] { doom = nb::cast<decltype(doom)>(method()); });
    if (doom) throw spec_.error(redact_secrets(doom->at(0)), {doom->begin() + 1, doom->end()});
  }

  nb::object task() const {
    return nb::module_::import_("assay._models")
        .attr("Task")(context_.task.label_names(), context_.task.takes_sets(), context_.seed,
                      context_.jobs, context_.timeout_seconds);
  }

  static Verdict failure_of(const std::string& kind, const std::string& message,
                            const std::string& traceback) {
    Verdict verdict =
        failed_verdict(kind, std::string(utf8_prefix(redact_secrets(message), kept_reply_bytes)));
    verdict.raw_reply = redact_secrets(traceback);
    return verdict;
  }

  Verdict verdict_in(const std::string& json) const {
    const Json answer = json_in(json, context_.limits);
    if (answer.is_null() && json != "null")
      return failed_verdict("malformed", "the answer cannot be read");
    Verdict verdict = outputs_ ? verdict_of_outputs(answer) : read_answer(answer, context_.task);
    if (verdict.error) verdict.raw_reply = utf8_prefix(json, kept_reply_bytes);
    return verdict;
  }

  Verdict verdict_of_outputs(const Json& answer) const {
    std::vector<double> chances(output_names_.size());
    const Probabilities scores = scores_in_answer(answer);
    if (scores.empty()) return failed_verdict("malformed", "the answer has no scores");
    for (const auto& [name, score] : scores) {
      const auto output = std::ranges::find(output_names_, name, trim);
      if (output == output_names_.end() || std::isnan(score))
        return failed_verdict("malformed", "the answer has no score for an output of the model's");
      chances[output - output_names_.begin()] += score;
    }
    return outputs_->verdict_from(chances);
  }

  Spec spec_;
  const Context& context_;
  nb::handle model_;
  Caller& caller_;
  Identity identity_;
  bool learns_ = false;
  bool is_free_ = false;
  bool has_answered_ = false;
  std::vector<std::string> output_names_;
  std::optional<OutputLabels> outputs_;  // Of a model that has labels of its own.
};

}  // namespace

Kind python_kind(const std::map<std::string, nb::handle>& models, Caller& caller) {
  return {.name = "python", .make = [&](const Spec& spec, const Context& context) {
            const auto model = models.find(spec.target);
            if (model == models.end())
              throw spec.error("no model of this call has that name", {"pass the model itself"});
            return std::make_unique<PythonClassifier>(spec, context, model->second, caller);
          }};
}

}  // namespace assay::python
