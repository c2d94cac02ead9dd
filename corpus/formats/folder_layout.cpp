#include "corpus/formats/folder_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "corpus/formats/columns.h"
#include "corpus/formats/folder_parts.h"
#include "support/io/byte_source.h"
#include "support/text/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<Path>;

bool is_one_of(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), ascii_lower(word)) > 0;
}

Path without_gz(const Path& file) {
  return is_one_of(file.extension().string(), ".gz") ? file.stem() : file.filename();
}

bool is_documentation(const Path& file) {
  return is_one_of(
      bare_name(file),
      "readme license licence notice copying dataset_info dataset_infos dataset_dict state");
}

bool holds_rows(const Path& file) {
  return is_one_of(without_gz(file).extension().string(), ".jsonl .ndjson .json .csv .tsv .tab");
}

bool is_binary_table(const Path& file) {
  return is_one_of(file.extension().string(), ".xlsx .parquet .arrow .feather") &&
         !file.filename().string().starts_with("~$");
}

// Forms that are refused count too: the refusal says more than "no cases" would.
bool may_hold_rows(const Path& file) {
  return !is_documentation(file) &&
         (holds_rows(file) || is_binary_table(file) || !without_gz(file).has_extension() ||
          is_one_of(without_gz(file).extension().string(), ".txt .xls .ft"));
}

template <typename Test>
Paths only(const Paths& paths, const Test& test) {
  Paths kept;
  std::ranges::copy_if(paths, std::back_inserter(kept), test);
  return kept;
}

class FolderLister {
 public:
  explicit FolderLister(Path root) : root_(std::move(root)) {}

  std::vector<FolderEntry> list(const Notify& notify) && {
    const Listing top = listing("");
    if (add_row_files(top)) {
      pass_over(only(near_files(top), [](const Path& file) {
        return holds_rows(file) ||
               (is_binary_table(file) && !bare_name(file).starts_with("cache-"));
      }));
    } else {
      add_folders(top);
    }
    if (!passed_over_.empty()) {
      notify(fmt::format("{}: not read as cases: {}", root_.string(), join_some(passed_over_, 6)));
    }
    return std::move(entries_);
  }

 private:
  struct Listing {
    Paths files;
    Paths folders;
  };

  Listing listing(const Path& folder) const {
    Listing found;
    std::error_code fault;
    for (fs::directory_iterator entry(root_ / folder, fault); !fault && entry != end(entry);
         entry.increment(fault)) {
      const std::string name = entry->path().filename().string();
      if (name.starts_with('.') || is_one_of(name, "__macosx thumbs.db desktop.ini")) continue;
      std::error_code broken_link;
      (entry->is_directory(broken_link) ? found.folders : found.files).push_back(folder / name);
    }
    if (fault) throw file_error(root_ / folder, "read", fault.value());
    std::ranges::sort(found.files);
    std::ranges::sort(found.folders);
    return found;
  }

  // Those at the top, in data/ and in a folder that is named for a split.
  Paths near_files(const Listing& top) const {
    Paths files = top.files;
    for (const Path& folder : top.folders) {
      if (folder == "data" || split_named(folder.string()))
        std::ranges::copy(listing(folder).files, std::back_inserter(files));
    }
    return files;
  }

  bool add_row_files(const Listing& top) {
    const Paths near = near_files(top);
    const Paths tables = only(
        top.files, [](const Path& file) { return holds_rows(file) && !is_documentation(file); });
    const auto named = [](std::string_view name) {
      return [name](const Path& file) { return is_one_of(bare_name(file), name); };
    };
    add_one_of(only(tables, named("cases")), Split::none);
    if (!entries_.empty()) return true;
    if (std::ranges::none_of(
            tables, [](const Path& file) { return split_named(bare_name(file)).has_value(); })) {
      entries_ = find_shards(near, root_);
      if (entries_.empty() && near.size() < 100) entries_ = find_parallel_files(near);
      if (!entries_.empty()) return true;
    }
    add_splits(top.files);
    if (entries_.empty() && tables.empty()) {
      add_splits(only(near, [](const Path& file) {
        return file.parent_path() == "data" && (holds_rows(file) || is_binary_table(file));
      }));
    }
    if (entries_.empty()) add_one_of(only(tables, named("manifest")), Split::none);
    if (entries_.empty() && top.folders.size() <= 1)
      add_one_of(tables.empty() ? only(top.files, is_binary_table) : tables, Split::none);
    return !entries_.empty();
  }

  void add_splits(const Paths& files) {
    for (const Split part : {Split::train, Split::validation, Split::test}) {
      const Paths named = only(files, [&](const Path& file) {
        return split_named(bare_name(file)) == part && may_hold_rows(file);
      });
      add_one_of(std::ranges::any_of(named, holds_rows) ? only(named, holds_rows) : named, part);
    }
  }

  void add_one_of(const Paths& files, Split part) {
    if (files.size() > 1) {
      const std::vector<std::string> names(files.begin(), files.end());
      throw Error(Place{root_.string()}, "cannot tell which file to read: " + join_some(names),
                  {"name one file, or move the others away"});
    }
    if (!files.empty()) entries_.push_back({files.front(), part});
  }

  // A folder called "test" with no folders in it is a label.
  void add_folders(const Listing& top) {
    const auto is_part = [&](const Path& folder) {
      return split_named(folder.string()) && !listing(folder).folders.empty();
    };
    const auto parts = std::ranges::count_if(top.folders, is_part);
    if (parts < 2 && parts < std::ssize(top.folders)) return add_label_folders(top, Split::none);
    pass_over(top.files);
    for (const Path& folder : top.folders) {
      if (is_part(folder)) {
        add_label_folders(listing(folder), *split_named(folder.string()));
      } else {
        pass_over({folder});
      }
    }
  }

  void add_label_folders(const Listing& parent, Split part) {
    pass_over(parent.files);
    for (const Path& folder : parent.folders) {
      const std::size_t before = entries_.size();
      add_texts(folder, part,
                decode_all(memory_bytes(folder.filename().native()), folder.string()));
      if (entries_.size() == before) pass_over({folder});
    }
  }

  void add_texts(const Path& folder, Split part, const std::string& label) {
    const Listing found = listing(folder);
    for (const Path& file : found.files) entries_.push_back({file, part, label});
    for (const Path& inner : found.folders) {
      // A link may lead round in a circle. Listed as a text, it is refused by name.
      if (fs::is_symlink(root_ / inner)) {
        entries_.push_back({inner, part, label});
      } else {
        add_texts(inner, part, label);
      }
    }
  }

  void pass_over(const Paths& paths) {
    for (const Path& path : paths) {
      const bool read = std::ranges::any_of(entries_, [&](const FolderEntry& entry) {
        return entry.label.empty() && entry.path == path;
      });
      if (!read && !is_documentation(path)) passed_over_.push_back(path.string());
    }
  }

  Path root_;
  std::vector<FolderEntry> entries_;
  std::vector<std::string> passed_over_;
};

}  // namespace

std::vector<FolderEntry> list_corpus_folder(const Path& folder, const Notify& notify) {
  return FolderLister(folder).list(notify);
}

void refuse_unfinished_corpus(const Path& path, bool is_folder) {
  const Path folder = is_folder ? path : path.parent_path();
  const bool is_part = is_folder || bare_name(path) == "cases" || split_named(bare_name(path));
  std::error_code absent;
  if (!is_part || !fs::exists(folder / unfinished_corpus_mark, absent)) return;
  throw Error(Place{path.string()},
              "the corpus is unfinished, so its parts may not belong together",
              {"the command that was writing it finishes it"});
}

std::string bare_name(const Path& file) { return without_gz(file).stem().string(); }

}  // namespace assay
