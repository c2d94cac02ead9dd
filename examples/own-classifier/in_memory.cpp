// Evaluates, scores, compares and gates with no file at all.
#include <assay/harness/api.h>

#include <iostream>

int main() {
  assay::Job job{.classifiers = {assay::parse_spec("knn:lexical"), assay::parse_spec("majority")}};
  for (const std::string item :
       {"lamp", "desk", "chair", "rug", "shelf", "bed", "sofa", "clock", "vase", "mirror"}) {
    job.corpus.cases.push_back({.text = "charged twice for the " + item, .label = "billing"});
    job.corpus.cases.push_back({.text = "my " + item + " never came", .label = "delivery"});
  }
  const std::vector<assay::RunSummary> runs = assay::evaluate(job);
  std::cout << "macro F1 " << runs[0].figures.values["macro_f1"]->value << '\n';
  std::cout << "p " << assay::compare({runs[0].source, runs[1].source})[0].p_value << '\n';
  std::cout << (assay::gate(runs[1].source, runs[0].source).passed() ? "passed" : "failed") << '\n';

  const assay::RunSource mine = assay::predictions_in_memory(
      "mine", {{.label = "a", .predicted = "a"}, {.label = "b", .predicted = "a"}});
  std::cout << "accuracy " << assay::score({mine})[0].figures.accuracy().value << '\n';
}
