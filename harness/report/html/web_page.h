#pragma once

#include <string>
#include <vector>

#include "support/embedded.h"

namespace assay {

// The files below harness/data.
EmbeddedFiles harness_data();

// JSON that the page's scripts fetch by name, with `block()` of parts/blocks.js.
struct DataBlock {
  std::string name;
  std::string json;
};

struct WebPage {
  std::string title;
  std::string folder;  // Under web/ in `files`. Its main.js is run, and its style sheets apply.
  std::vector<DataBlock> blocks;
  EmbeddedFiles files = harness_data();
};

// One file that needs no server and no network.
std::string page_html(const WebPage& page);

}  // namespace assay
