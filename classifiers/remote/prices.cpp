#include "classifiers/remote/prices.h"

#include "classifiers/data.h"
#include "support/io/byte_source.h"
#include "support/json/toml.h"

namespace assay {
namespace {

constexpr double cache_write_factor = 1.25;
constexpr double batch_factor = 0.5;

// An entry that gives no price for cache reads takes them as `read_share` of the input's.
Price usual_price(double input, double output, double read_share, std::string source) {
  return {.input = input,
          .output = output,
          .cache_write = input * cache_write_factor,
          .cache_read = input * read_share,
          .source = std::move(source)};
}

double amount(const TomlValue& value) {
  if (value.number() < 0) throw Error(value.place(), "a price cannot be negative");
  return value.number();
}

Price parse_price(const TomlValue& entry, double read_share, const std::string& source) {
  entry.allow_only(
      {"input", "output", "cache_write", "cache_read", "long_prompt_tokens", "long_prompt_factor"});
  Price price =
      usual_price(amount(entry.at("input")), amount(entry.at("output")), read_share, source);
  if (const auto value = entry.find("cache_write")) price.cache_write = amount(*value);
  if (const auto value = entry.find("cache_read")) price.cache_read = amount(*value);
  if (const auto value = entry.find("long_prompt_tokens")) {
    price.long_prompt_tokens = value->integer();
    price.long_prompt_factor = amount(entry.at("long_prompt_factor"));
  }
  return price;
}

// Only a date may follow the name: "claude-opus-5-6" is no snapshot of "claude-opus-5".
bool is_snapshot_of(std::string_view model, const std::string& name) {
  if (!model.starts_with(name + "-20")) return false;
  const std::string_view date = model.substr(name.size() + 1);
  return date.size() >= 8 && date.find_first_not_of("0123456789-") == date.npos;
}

std::optional<Price> price_in_table(const TomlValue& table, std::string source,
                                    const std::string& model, double read_share) {
  table.allow_only({"date", "models"});
  if (const auto date = table.find("date")) source += " of " + date->text();
  std::optional<Price> found;
  for (const TomlValue& entry : table.at("models").entries()) {
    const Price price = parse_price(entry, read_share, source);
    if (entry.key() == model || (!found && is_snapshot_of(model, entry.key()))) found = price;
  }
  return found;
}

}  // namespace

double Price::cost(const TokenCounts& tokens, bool batched) const {
  const double millionths = tokens.input * input + tokens.cache_write * cache_write +
                            tokens.cache_read * cache_read + tokens.output * output;
  return millionths / 1e6 * (tokens.all_input() > long_prompt_tokens ? long_prompt_factor : 1) *
         (batched ? batch_factor : 1);
}

std::optional<Price> find_price(const Spec& spec, const Priced& priced, const Context& context) {
  // A discount that is not known is not taken.
  double read_share = spec.kind == "claude" || priced.model.starts_with("claude-") ? 0.1 : 1;
  const std::string_view built_in = find_embedded(classifier_data(), "prices.toml").value();
  std::optional<Price> listed = price_in_table(TomlValue::parse(built_in, "prices.toml"),
                                               "the built-in table", priced.model, read_share);
  if (listed) read_share = listed->cache_read / listed->input;

  const std::optional<double> input = spec.number("price_in", 0, 1e9);
  const std::optional<double> output = priced.writes ? spec.number("price_out", 0, 1e9) : input;
  if (input && output) return usual_price(*input, *output, read_share, "the SPEC");
  if (input || output) throw spec.error("price_in and price_out go together");
  if (const Path& file = context.prices; !file.empty()) {
    const TomlValue table = TomlValue::parse(read_text(file), file.string(), context.limits);
    if (auto price = price_in_table(table, file.filename().string(), priced.model, read_share))
      return price;
  }
  if (priced.is_local) return Price{.source = "a local server"};
  if (listed || !context.budget) return listed;
  throw spec.error("--max-cost needs a price, and this model has none",
                   {std::string("give dollars a million tokens with price_in=") +
                    (priced.writes ? " and price_out=" : "") + ", or --prices FILE"});
}

}  // namespace assay
