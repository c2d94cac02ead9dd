#include "classifiers/llm/batch.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "support/hash.h"
#include "support/text/text.h"

namespace assay {
namespace {

constexpr int note_format = 1;
constexpr const char* batches_path = "/v1/messages/batches";
constexpr std::size_t most_requests = 10'000;
constexpr std::size_t most_bytes = 100 * mebibyte;
constexpr int most_attempts = 3;
constexpr double longest_poll_seconds = 60;

// A batch that was submitted, and whose results have not been fetched.
struct Note {
  Path file;
  std::string id;
  std::vector<std::string> keys;
  DroppedSettings dropped_settings;
};

class Batcher {
 public:
  Batcher(Model& model, std::span<const Chat> chats, const Context& context)
      : model_(model),
        context_(context),
        folder_(context.cache_folder / "batches" /
                sha256(model.service().shown_url()).substr(0, 16)),
        left_out_(model.dropped_settings()) {
    for (const Chat& chat : chats) {
      const std::string key = model.key_of(chat);
      if (!model.is_answered(key)) wanted_.emplace(key, Wanted{&chat});
    }
    total_ = wanted_.size();
  }

  void run() {
    if (wanted_.empty()) return;
    make_folders(folder_);
    collect_all(earlier_notes());
    while (!wanted_.empty()) submit_and_collect();
    context_.progress("batch", total_, total_);
  }

 private:
  struct Wanted {
    const Chat* chat;
    int attempts = 0;
  };

  std::vector<Note> earlier_notes() const {
    std::vector<Note> notes;
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
      if (entry.path().extension() != ".json") continue;
      const Json json = object_in(read_bytes(entry.path()));
      if (count_in(json, "format") != note_format) continue;
      const Note note{entry.path(), json.at("id"), json.at("keys"), json.at("concessions")};
      if (std::ranges::any_of(note.keys,
                              [&](const std::string& key) { return wanted_.contains(key); })) {
        notes.push_back(note);
      }
    }
    return notes;
  }

  Answer call(const Call& request, std::string_view doing) {
    Answer answer = model_.service().call(request);
    if (answer.ok() || answer.status == 404) return answer;
    throw model_.service().spec().error(
        fmt::format("cannot {} ({})", doing,
                    answer.failure ? answer.failure->message : answer.complaint()),
        {"the same command goes on from here"});
  }

  // Takes requests from `next` on, until the batch is full or would cost more than `room`.
  Json fill_batch(std::map<std::string, Wanted>::iterator& next, double& room) {
    Json requests = Json::array();
    for (std::size_t bytes = 0; next != wanted_.end(); ++next) {
      const Chat& chat = *next->second.chat;
      const double cost = model_.cost_to_hold(chat, true);
      if (requests.size() == most_requests || bytes > most_bytes || cost > room) break;
      room -= cost;
      requests.push_back(
          {{"custom_id", next->first}, {"params", model_.request_for(chat, left_out_)}});
      bytes += dump_json(requests.back()).size();
    }
    return requests;
  }

  Note submit(const Json& requests) {
    // There is no idempotency key, so a request that may have arrived is not sent twice.
    const Answer answer = call(
        {.path = batches_path, .body = dump_json({{"requests", requests}}), .repeatable = false},
        "submit the batch");
    Note note{.id = text_in(object_in(answer.body), "id"), .dropped_settings = left_out_};
    if (note.id.empty()) {
      throw model_.service().spec().error("the server takes no batches", {"leave out batch=true"});
    }
    for (const Json& request : requests) note.keys.push_back(request["custom_id"]);
    note.file = folder_ / (sha256(note.id).substr(0, 16) + ".json");
    write_atomically(note.file, dump_json({{"format", note_format},
                                           {"id", note.id},
                                           {"keys", note.keys},
                                           {"concessions", note.dropped_settings}}));
    context_.inform(
        fmt::format("submitted batch {} of {}; it may take hours, and after Ctrl-C the "
                    "same command waits for it again",
                    note.id, counted(note.keys.size(), "request")));
    return note;
  }

  void submit_and_collect() {
    auto next = wanted_.begin();
    // Throws if not even one more request is within the budget.
    Budget::Hold(model_.budget(), model_.cost_to_hold(*next->second.chat, true)).spend(0);
    double room = model_.budget() != nullptr ? model_.budget()->left() : 0;
    std::vector<Note> notes;
    for (Json requests; !(requests = fill_batch(next, room)).empty();)
      notes.push_back(submit(requests));
    collect_all(notes);
  }

  void collect_all(const std::vector<Note>& notes) {
    Budget::Hold spending(model_.budget(), 0);
    for (const Note& note : notes) collect(note, spending);
  }

  // False if the server no longer has the batch.
  bool wait_for(const Note& note) {
    for (double pause = 0.1;; pause = std::min(pause * 1.5, longest_poll_seconds)) {
      const auto is_whole = [](const std::string& body) { return object_in(body).is_object(); };
      const Answer answer =
          call({.path = fmt::format("{}/{}", batches_path, note.id), .is_whole = is_whole},
               "poll the batch");
      if (!answer.ok()) return false;
      const Json state = object_in(answer.body);
      if (text_in(state, "processing_status") == "ended") return true;
      context_.progress("batch", total_ - wanted_.size(), total_);
      model_.service().pause(pause);
    }
  }

  void collect(const Note& note, Budget::Hold& spending) {
    std::set<std::string> unanswered(note.keys.begin(), note.keys.end());
    // The documented route, not the reply's `results_url`: the key goes to no other address.
    const Answer results = !wait_for(note)
                               ? Answer{}
                               : call({.path = fmt::format("{}/{}/results", batches_path, note.id),
                                       .max_bytes = context_.limits.archive_bytes},
                                      "fetch the batch's results");
    // Replies first: they show that a rejection is about its own case, and not about the run.
    std::map<std::string, Json> failures;
    for (const std::string_view line :
         split(results.ok() ? results.body : std::string_view(), '\n')) {
      const Json entry = object_in(line);
      const std::string key = text_in(entry, "custom_id");
      const Json& result = member_of(entry, "result");
      if (unanswered.erase(key) > 0 && !take_reply(key, result, note, spending)) {
        failures.emplace(key, result);
      }
    }
    // Gone before a failure can end the run, or the same command would meet it again for ever.
    std::filesystem::remove(note.file);
    for (const auto& [key, result] : failures) take_failure(key, result, note);
    for (const std::string& key : unanswered) try_again(key, "the batch has no result for it");
  }

  bool take_reply(const std::string& key, const Json& result, const Note& note,
                  Budget::Hold& spending) {
    std::optional<Reply> reply = model_.reply_in(member_of(result, "message"));
    if (!reply) return false;
    reply->batched = true;
    reply->dropped_settings = note.dropped_settings;
    const auto wanted = wanted_.find(key);
    spending.spend(
        model_.cost_to_spend(wanted == wanted_.end() ? nullptr : wanted->second.chat, *reply));
    settle(key, {.reply = std::move(reply)});
    return true;
  }

  void take_failure(const std::string& key, const Json& result, const Note& note) {
    const auto wanted = wanted_.find(key);
    const std::string error = dump_json(member_of(result, "error"));
    const bool unknown_model = error.find("not_found_error") != std::string::npos;
    if (wanted == wanted_.end() ||
        (!unknown_model && error.find("invalid_request") == std::string::npos)) {
      try_again(key, "the batch's result is " + text_in(result, "type"));
      return;
    }
    const Answer rejection{.status = unknown_model ? 404 : 400, .body = error};
    const auto dropped_setting =
        unknown_model ? std::nullopt
                      : model_.dropped_setting_for(*wanted->second.chat, note.dropped_settings,
                                                   rejection.complaint());
    if (dropped_setting) {
      left_out_.insert(note.dropped_settings.begin(), note.dropped_settings.end());
      left_out_.insert(*dropped_setting);
    } else {
      settle(key, {.failure = model_.failure_for(rejection)});
    }
  }

  void try_again(const std::string& key, const std::string& reason) {
    const auto wanted = wanted_.find(key);
    if (wanted != wanted_.end() && ++wanted->second.attempts == most_attempts) {
      settle(key, {.failure = Failure{transport_failure, reason}});
    }
  }

  void settle(const std::string& key, Exchange exchange) {
    model_.accept(key, std::move(exchange));
    wanted_.erase(key);
  }

  Model& model_;
  const Context& context_;
  Path folder_;
  DroppedSettings left_out_;
  std::map<std::string, Wanted> wanted_;
  std::size_t total_ = 0;
};

}  // namespace

void fetch_in_batches(Model& model, std::span<const Chat> chats, const Context& context) {
  Batcher(model, chats, context).run();
}

}  // namespace assay
