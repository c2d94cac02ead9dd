#include <memory>

#include "cli/arguments/rewrite_parameters.h"
#include "cli/commands.h"
#include "support/text/text.h"

namespace assay::cli {
namespace {

struct SplitFlags {
  RewriteOptions rewrite;
  SplitOptions split;
};

Portion portion_in(const std::string& text) {
  const bool percentage = text.ends_with('%');
  const double number =
      parse_number(text.substr(0, text.size() - (percentage ? 1 : 0))).value_or(-1);
  const Portion portion = percentage ? number / 100 : number;
  const bool is_count = text.find_first_not_of("0123456789") == std::string::npos && portion < 1e15;
  if (portion < 0 || (portion >= 1 && !is_count)) {
    throw Error("takes a share such as 0.2 or 20%, or a number of cases, not \"" + text + "\"");
  }
  return portion;
}

template <typename Field>
Value portion_value(Field& field) {
  return {"SHARE|N", [&field](const std::string& text) { field = portion_in(text); }};
}

}  // namespace

Command corpus_split_command() {
  const auto flags = std::make_shared<SplitFlags>();
  SplitOptions& split = flags->split;
  std::vector<Parameter> parameters{
      option("--test", portion_value(split.test), "The size of the test split (default 20%)"),
      option("--validation", portion_value(split.validation),
             "The size of the validation split (default none)"),
      option("--split-by", text_value(split.by, "time|KEY"),
             "Hold out the newest cases, or keep each value of a slice on one side"),
      option("--keep-test", switch_value(split.keep_test),
             "Keep the test split, and take validation out of the rest"),
  };
  for (Parameter& shared : rewrite_parameters(flags->rewrite))
    parameters.push_back(std::move(shared));
  return {
      .name = "corpus split",
      .summary = "Make seeded, stratified splits that keep groups and equal texts together",
      .example = "assay corpus split tickets.csv --test 20% --validation 10% -o tickets/",
      .parameters = std::move(parameters),
      .run =
          [flags](Invocation& invocation) {
            return run_rewrite(flags->rewrite, invocation,
                               [&](const RewriteOptions& options, const ByteSink& output) {
                                 return split_corpus(options, flags->split, output);
                               });
          },
  };
}

}  // namespace assay::cli
