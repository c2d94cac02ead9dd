#include "tests/kit/real_models.h"

#include "support/io/environment.h"
#include "support/net/http_client.h"
#include "support/text/text.h"

namespace assay {

Path shared_model_cache() { return ASSAY_MODEL_CACHE; }

bool hub_can_be_reached() {
  if (parse_flag(environment("HF_HUB_OFFLINE").value_or("")).value_or(false)) return false;
  const std::string hub = environment("HF_ENDPOINT").value_or("https://huggingface.co");
  const std::string url = hub + "/sentence-transformers/all-MiniLM-L6-v2/resolve/main/config.json";
  const int status = HttpClient().send({.url = url, .headers_only = true}).status;
  return status >= 200 && status < 400;
}

}  // namespace assay
