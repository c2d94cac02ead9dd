#include "harness/run/scheduler_shard.h"

#include <fmt/core.h>

#include <charconv>

#include "support/io/environment.h"
#include "support/text/text.h"

namespace assay {
namespace {

std::optional<std::size_t> number_variable(const std::string& name, std::size_t least = 0) {
  const std::optional<std::string> value = environment(name);
  if (!value) return std::nullopt;
  const std::string_view text = trim(*value);
  std::uint32_t number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault != std::errc{} || end != text.data() + text.size() || number < least) {
    throw Error(fmt::format("auto: {} must be a whole number, {} or more, not \"{}\"", name, least,
                            *value));
  }
  return number;
}

Shard slurm_shard(std::size_t task, std::optional<std::size_t> stated) {
  const std::vector<std::string> by_hand{
      "for some of the shards, number the array from 1 and give --shard $SLURM_ARRAY_TASK_ID/N"};
  const std::optional<std::size_t> first = number_variable("SLURM_ARRAY_TASK_MIN");
  const std::optional<std::size_t> last = number_variable("SLURM_ARRAY_TASK_MAX");
  const std::optional<std::size_t> tasks = number_variable("SLURM_ARRAY_TASK_COUNT", 1);
  const std::size_t step = number_variable("SLURM_ARRAY_TASK_STEP", 1).value_or(1);
  if (!first || (!last && !tasks)) {
    throw Error("auto needs SLURM_ARRAY_TASK_MIN and SLURM_ARRAY_TASK_MAX beside the task's id",
                {"pass them on, if this runs in a container"});
  }
  const std::size_t count =
      last && *last >= *first ? (*last - *first) / step + 1 : tasks.value_or(0);
  if (count != tasks.value_or(count)) {
    throw Error("auto needs a job array of even steps, such as 1-8 or 0-14:2", by_hand);
  }
  if (task < *first || (task - *first) % step != 0 || (task - *first) / step >= count) {
    throw Error(fmt::format("auto: task {} is not among the array's {} from {} in steps of {}",
                            task, counted(count, "task"), *first, step));
  }
  if (count != stated.value_or(count)) {
    throw Error(fmt::format("auto was told of {}, but the job array has {}",
                            counted(*stated, "shard"), counted(count, "task")),
                by_hand);
  }
  return {(task - *first) / step + 1, count};
}

Shard kubernetes_shard(std::size_t index, std::optional<std::size_t> count) {
  if (!count) {
    throw Error("auto cannot learn from Kubernetes how many shards there are",
                {"give the Job's `completions` as --shard auto/N, or in ASSAY_SHARD_COUNT"});
  }
  if (index >= *count) {
    throw Error(fmt::format("auto: JOB_COMPLETION_INDEX is {}, but with {} it ends at {}", index,
                            counted(*count, "shard"), *count - 1),
                {"make the number of shards equal to the Job's `completions`"});
  }
  return {index + 1, *count};
}

}  // namespace

Shard scheduler_shard(std::optional<std::size_t> count) {
  if (!count) count = number_variable("ASSAY_SHARD_COUNT", 1);
  if (const auto task = number_variable("SLURM_ARRAY_TASK_ID")) return slurm_shard(*task, count);
  if (const auto index = number_variable("JOB_COMPLETION_INDEX")) {
    return kubernetes_shard(*index, count);
  }
  throw Error("auto found neither SLURM_ARRAY_TASK_ID nor JOB_COMPLETION_INDEX",
              {"run it in a Slurm job array or a Kubernetes Indexed Job, or give --shard I/N"});
}

}  // namespace assay
