#include "classifiers/llm/cache_check.h"

#include <mutex>

#include "classifiers/drift.h"
#include "classifiers/usage.h"

namespace assay {
namespace {

// Hosted models state confidences that vary a little, even at temperature 0.
constexpr double usual_wobble = 0.05;

// A server that names another snapshot has another model.
BareAnswer answer_in(const Reply& reply, const ReplyForm& form) {
  const Verdict verdict = form.read(reply);
  return {reply.model + "\n" + verdict.label.value_or(""), verdict.confidence.value_or(0)};
}

}  // namespace

CacheSample sample_cache(Model& model, std::size_t count,
                         const std::function<Chat(std::size_t)>& chat_at, std::uint64_t seed) {
  std::vector<std::size_t> old;
  for (std::size_t at = 0; at < count; ++at) {
    if (model.unchecked_reply(chat_at(at))) old.push_back(at);
  }
  CacheSample sample;
  for (const std::size_t place : drift_sample(old.size(), seed)) {
    Chat chat = chat_at(old[place]);
    // Another process may have replaced it since.
    if (std::optional<Reply> reply = model.unchecked_reply(chat)) {
      sample.chats.push_back(std::move(chat));
      sample.replies.push_back(std::move(*reply));
    }
  }
  return sample;
}

void check_cache(Model& model, const CacheSample& sample, const ReplyForm& form,
                 const Notify& notify, Usage& spent) {
  if (sample.chats.empty()) return;
  const Spec& spec = model.service().spec();
  std::vector<BareAnswer> stored;
  for (const Reply& reply : sample.replies) stored.push_back(answer_in(reply, form));
  std::mutex mutex;
  const auto ask_again = [&] {
    std::vector<BareAnswer> fresh(stored.size());
    model.service().for_each(fresh.size(), [&](std::size_t at) {
      const Exchange exchange = model.ask_afresh(sample.chats[at]);
      if (!exchange.reply) throw spec.error(exchange.failure->message);
      fresh[at] = answer_in(*exchange.reply, form);
      Usage usage;
      model.count(exchange, usage);
      const std::scoped_lock lock(mutex);
      spent += paid_in_vain(usage);
    });
    return fresh;
  };
  try {
    const bool drifted = has_drifted(stored, usual_wobble, ask_again);
    model.note_check(drifted);
    if (drifted) {
      notify(
          spec.name +
          ": the model no longer answers as its cached replies do, so every case is asked afresh");
    }
  } catch (const Error& fault) {
    throw cache_unchecked(fault);
  }
}

}  // namespace assay
