#include "corpus/tools/fetch.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "corpus/formats/built_in.h"
#include "corpus/formats/write_corpus.h"
#include "corpus/tools/archive_member.h"
#include "corpus/tools/prepare.h"
#include "corpus/tools/published_rows.h"
#include "support/hash.h"
#include "support/io/leftovers.h"
#include "support/net/download.h"
#include "support/text/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view staging_prefix = ".fetching-";

// A folder beside the final one, in which a corpus is made ready.
class StagingFolder {
 public:
  explicit StagingFolder(const Path& corpora) {
    while (!lock_ || !claim_unfinished(lock_, path_)) {
      path_ = corpora / unique_name(staging_prefix);
      make_folders(path_);
      lock_ = Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
      if (!lock_ && errno != ENOENT) throw file_error(path_, "lock", errno);
    }
  }
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  Path downloads() const { return path_ / "downloads"; }
  Path corpus() const { return path_ / "corpus"; }

  // In a folder that is there already, other files stay.
  void move_to(const Path& folder) const {
    std::error_code occupied;
    fs::rename(corpus(), folder, occupied);
    if (!occupied) return;
    // New cases under the old receipt would pass for the user's edits, and block the next fetch.
    const Path cases = folder / fetched_cases_file;
    if (fs::is_regular_file(cases) &&
        read_bytes(cases) != read_bytes(corpus() / fetched_cases_file)) {
      fs::remove(cases);
    }
    for (const char* name : {fetched_receipt_file, fetched_notice_file, fetched_cases_file}) {
      fs::rename(corpus() / name, folder / name);
    }
  }

 private:
  Path path_;
  Descriptor lock_;
};

std::string file_name_of(const PublicFile& file) {
  const std::string name = Path(public_address(file.url)).filename().string();
  return name.empty() || name == "." || name == ".." ? "data" : name;
}

std::string source_of(const PublicCorpus& entry, const PublicFile& file, std::string_view mirror) {
  if (mirror.empty()) return file.url;
  return fmt::format("{}{}{}/{}", mirror, mirror.ends_with('/') ? "" : "/", entry.name,
                     file_name_of(file));
}

// Where the file lies, once its checksum has been found right.
Path obtain(const PublicCorpus& entry, const PublicFile& file, const StagingFolder& staging,
            const FetchOptions& options) {
  std::string source = source_of(entry, file, options.mirror);
  if (source.find("://") == std::string::npos) {
    if (sha256(read_bytes(source)) == file.sha256) return source;
    throw Error(Place{source}, "its checksum is wrong",
                {"the manifest expects SHA-256 " + file.sha256,
                 "download it again from " + public_address(file.url)});
  }
  Path path = staging.downloads() / file.sha256 / file_name_of(file);
  if (fs::exists(path)) return path;  // Several members of one archive.
  try {
    Downloader({.progress = options.progress})
        .fetch({.url = source,
                .file = path,
                .sha256 = file.sha256,
                .max_bytes = options.limits.archive_bytes});
  } catch (const DownloadError& fault) {
    throw Error(fmt::format("cannot fetch {} from {}: {}", entry.name, public_address(source),
                            fault.what()),
                {"nothing was stored; the manifest expects SHA-256 " + file.sha256,
                 fmt::format("--mirror takes another server, or a folder, that has {}/{}",
                             entry.name, file_name_of(file))});
  }
  return path;
}

std::string notice_of(const PublicCorpus& entry, std::size_t left_out) {
  std::string notice = fmt::format("# {}\n\n", entry.name);
  if (!entry.description.empty()) notice += entry.description + "\n\n";
  notice += fmt::format("- Licence: {}\n- Credit: {}\n", entry.licence, entry.credit);
  if (!entry.homepage.empty()) notice += fmt::format("- Home: {}\n", entry.homepage);
  for (const PublicFile& file : entry.files) {
    notice += fmt::format("- Source: {} (SHA-256 {})\n", public_address(file.url), file.sha256);
  }
  notice += "- Changes: rewritten as JSON Lines by `assay corpus fetch`";
  if (left_out > 0)
    notice += fmt::format(", without {} with several labels", counted(left_out, "row"));
  return notice + ".\n";
}

FetchReceipt download_corpus(const PublicCorpus& entry, const FetchOptions& options) {
  const StagingFolder staging(options.corpora);
  const ReadOptions reading{.limits = options.limits, .notify = options.notify};
  CorpusBuilder builder(reading);
  std::size_t left_out = 0;
  for (const PublicFile& file : entry.files) {
    const Path path = obtain(entry, file, staging, options);
    const std::string origin = entry.name + "/" + file_name_of(file);
    const std::string content =
        file.member.empty() ? read_bytes(path)
                            : read_archive_member(path, file.member, origin, options.limits);
    left_out +=
        add_published_rows(content, file.member.empty() ? origin : origin + "/" + file.member, file,
                           entry.columns, reading, builder);
  }
  const Corpus corpus = std::move(builder).finish(entry.name, entry.name);
  if (entry.cases && entry.cases != corpus.cases.size()) {
    options.notify(fmt::format("{}: read {}, but the manifest says {}", entry.name,
                               counted(corpus.cases.size(), "case"), with_commas(*entry.cases)));
  }
  const Path cases_file = staging.corpus() / fetched_cases_file;
  write_corpus(every_case(corpus), cases_file);
  FetchReceipt receipt{.description = entry.description,
                       .licence = entry.licence,
                       .credit = entry.credit,
                       .cases = corpus.cases.size(),
                       .labels = labels_of(corpus).size(),
                       .entry_digest = entry_digest(entry),
                       .cases_sha256 = sha256(read_bytes(cases_file))};
  write_atomically(staging.corpus() / fetched_notice_file, notice_of(entry, left_out));
  write_receipt(staging.corpus(), receipt);
  staging.move_to(options.corpora / entry.name);
  return receipt;
}

FetchedCorpus fetch_corpus(const PublicCorpus& entry, const FetchOptions& options) {
  const Path folder = options.corpora / entry.name;
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw Error(Place{folder.string()}, "a file is in the way", {"choose another folder with -o"});
  }
  if (!options.force && fs::exists(folder) && !fs::is_empty(folder)) {
    const std::optional<FetchReceipt> receipt = read_receipt(folder);
    if (!receipt) {
      throw Error(Place{folder.string()}, "the folder is there, and holds no fetched corpus",
                  {"choose another with -o, or write into it with --force"});
    }
    if (fs::exists(folder / fetched_cases_file)) {
      check_fetched_cases(folder, *receipt);
      if (receipt->entry_digest == entry_digest(entry)) return {entry.name, folder, *receipt};
    }
  }
  return {entry.name, folder, download_corpus(entry, options), true};
}

const PublicCorpus& entry_named(const std::string& name, const std::vector<PublicCorpus>& entries) {
  std::vector<std::string> names;
  for (const PublicCorpus& entry : entries) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  if (std::ranges::count(built_in_corpora(), name) > 0) {
    throw Error(fmt::format("\"{}\" is built in, and needs no fetching", name),
                {fmt::format("`assay corpus export {} -o cases.jsonl` writes it out", name)});
  }
  throw Error(fmt::format("no public corpus is called \"{}\"", name),
              {suggest(name, names), "--manifest FILE adds your own"});
}

}  // namespace

std::vector<FetchedCorpus> fetch_corpora(const std::vector<std::string>& names,
                                         const std::vector<PublicCorpus>& entries,
                                         const FetchOptions& options) {
  for (const std::string& name : names) entry_named(name, entries);
  remove_leftovers(options.corpora, staging_prefix);
  std::vector<FetchedCorpus> fetched;
  fetched.reserve(names.size());
  for (const std::string& name : names) {
    fetched.push_back(fetch_corpus(entry_named(name, entries), options));
  }
  return fetched;
}

}  // namespace assay
