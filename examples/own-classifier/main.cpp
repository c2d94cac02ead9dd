#include <assay/assay.h>

#include <memory>
#include <span>

// Sends a ticket to billing if it speaks of an invoice or a refund, and else to delivery.
class Keywords : public assay::Classifier {
 public:
  assay::Identity identity() const override { return {{"version", "1"}}; }

  void classify(std::span<const assay::Query> queries, const assay::Deliver& deliver) override {
    for (std::size_t index = 0; index < queries.size(); ++index) {
      const std::string_view text = queries[index].text;
      const bool money = text.find("invoice") != text.npos || text.find("refund") != text.npos;
      deliver(index, {.label = money ? "billing" : "delivery"});
    }
  }
};

int main(int argc, char** argv) {
  assay::Registry registry = assay::built_in_classifiers();
  registry.add({.name = "keywords",
                .usage = "keywords                 billing, if money is named",
                .make = [](const auto&, const auto&) { return std::make_unique<Keywords>(); }});
  return assay::run_command_line(argc, argv, registry);
}
