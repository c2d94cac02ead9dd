#pragma once

#include <string>
#include <vector>

#include "corpus/tools/catalogue.h"
#include "corpus/tools/corpus_rewrite.h"
#include "corpus/tools/fetch.h"
#include "harness/report/page.h"
#include "support/json/json.h"

namespace assay {

struct FetchReport {
  std::vector<FetchedCorpus> corpora;
  bool found_by_name = true;  // Whether they are in the cache folder.
};

// For standard error, when the cases take up standard output.
std::string corrections_in_a_line(const AppliedCorrections& applied);

void render(const WrittenCorpus& written, Page& page);
void to_json(Json& json, const WrittenCorpus& written);

void render(const Catalogue& catalogue, Page& page);
void to_json(Json& json, const Catalogue& catalogue);

void render(const FetchReport& report, Page& page);
void to_json(Json& json, const FetchReport& report);

}  // namespace assay
