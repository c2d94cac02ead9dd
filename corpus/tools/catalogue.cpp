#include "corpus/tools/catalogue.h"

#include <algorithm>
#include <set>

#include "corpus/formats/built_in.h"
#include "corpus/tools/fetched.h"
#include "corpus/tools/prepare.h"

namespace assay {
namespace {

ListedCorpus listed_built_in(const std::string& name) {
  const Corpus corpus = read_built_in_corpus(name).value_or(Corpus{});
  return {
      .name = name,
      .description = name == default_corpus
                         ? "Logs of failed CI jobs, by cause. The default."
                         : "Logs of failed CI jobs: an earlier, smaller set, kept for stored runs.",
      .licence = "MIT",
      .credit = "The assay authors",
      .cases = corpus.cases.size(),
      .labels = labels_of(corpus).size()};
}

ListedCorpus listed_entry(const PublicCorpus& entry) {
  ListedCorpus listed{entry.name,        ListedCorpus::State::not_fetched,
                      entry.description, entry.licence,
                      entry.credit,      entry.cases,
                      entry.labels};
  std::set<std::string> counted_files;
  std::size_t bytes = 0;
  for (const PublicFile& file : entry.files) {
    if (!file.bytes) return listed;
    if (counted_files.insert(file.sha256).second) bytes += *file.bytes;
  }
  listed.download_bytes = bytes;
  return listed;
}

void add_fetched(const Path& folder, const FetchReceipt& receipt, std::vector<ListedCorpus>& all) {
  const std::string name = folder.filename().string();
  auto listed = std::ranges::find(all, name, &ListedCorpus::name);
  if (listed == all.end()) listed = all.emplace(all.end());
  *listed = {name,
             ListedCorpus::State::fetched,
             receipt.description,
             receipt.licence,
             receipt.credit,
             receipt.cases,
             receipt.labels,
             listed->download_bytes,
             folder};
}

}  // namespace

Catalogue list_catalogue(const std::vector<PublicCorpus>& entries, const Path& corpora,
                         const Notify& notify) {
  Catalogue catalogue;
  for (const std::string& name : built_in_corpora())
    catalogue.corpora.push_back(listed_built_in(name));
  for (const PublicCorpus& entry : entries) catalogue.corpora.push_back(listed_entry(entry));
  std::error_code absent;
  const std::set<Path> folders(std::filesystem::directory_iterator(corpora, absent), {});
  for (const Path& folder : folders) {
    try {
      if (const auto receipt = read_receipt(folder))
        add_fetched(folder, *receipt, catalogue.corpora);
    } catch (const Error& fault) {
      notify(fault.what());
    }
  }
  for (const std::string& name : built_in_tasks()) catalogue.tasks.push_back(load_task(name));
  return catalogue;
}

}  // namespace assay
