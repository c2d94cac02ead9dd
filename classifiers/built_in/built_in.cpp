#include "classifiers/cascade/cascade.h"
#include "classifiers/external/exec.h"
#include "classifiers/external/http.h"
#include "classifiers/hf/hf.h"
#include "classifiers/hybrid/hybrid.h"
#include "classifiers/knn/knn.h"
#include "classifiers/linear/linear.h"
#include "classifiers/llm/llm.h"
#include "classifiers/majority/majority.h"
#include "classifiers/registry.h"
#include "classifiers/rules/regex.h"
#include "classifiers/zero_shot/zero_shot.h"

namespace assay {

Registry built_in_classifiers() {
  Registry registry;
  registry.add(majority_kind());
  registry.add(regex_kind());
  registry.add(knn_kind());
  registry.add(hybrid_kind());
  registry.add(linear_kind());
  registry.add(zero_shot_kind());
  registry.add(hf_kind());
  registry.add(ollama_kind());
  registry.add(claude_kind());
  registry.add(openai_kind());
  registry.add(http_kind());
  registry.add(exec_kind());
  registry.add(cascade_kind());
  return registry;
}

}  // namespace assay
