#include "blame/versions.hpp"

#include <algorithm>

#include "blame/hunks.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {

Versions::Versions(Git git, const std::set<Path>& read, const Path& generated)
    : git_(std::move(git)) {
  std::set<Path> entries;
  for (const Path& file : read) {
    if (!file.is_within(git_.top())) continue;
    read_.insert(file);
    // The repository knows a submodule only as a whole.
    Path entry = file;
    for (Path folder = file.parent_path(); folder != git_.top(); folder = folder.parent_path()) {
      if (is_file(folder / ".git") || is_folder(folder / ".git")) entry = folder;
    }
    entries.insert(entry);
  }
  for (const Path& entry : entries)
    pathspecs_.push_back(":(literal)" + entry.lexically_relative(git_.top()).string());
  if (!pathspecs_.empty()) find_untracked(generated);
}

/// An untracked file is new, unless the committed code already names it.
void Versions::find_untracked(const Path& generated) {
  Words command{"ls-files", "-z", "--others", "--exclude-standard", "--"};
  append(command, pathspecs_);
  std::vector<Path> files;
  for (const std::string& name : git_.list(command, '\0')) files.push_back(git_.top() / name);
  if (files.empty()) return;
  FileTexts head;
  add_differences(git_, "HEAD", head);
  std::string committed;
  for (const Path& file : read_) {
    if (!is_among(file, files)) committed += text_in(head, file).value_or("");
  }
  for (const Path& file : files) {
    const std::string name = file.filename();
    if (is_file(file) && (generated.empty() || !file.is_within(generated)) &&
        !contains(committed, name + "\"") && !contains(committed, name + ">"))
      untracked_.push_back(file);
  }
}

/// Old code may read files that today's does not, so every source that differs is taken.
void Versions::add_differences(const Git& git, const std::string& commit, FileTexts& version) {
  const Words fields = git.list(
      {"diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules=untracked", commit, "--"},
      '\0');
  std::vector<Path> files;
  Words blobs;
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    // Each entry is ":<old mode> <new mode> <old object> <new object> <status>", and then a path.
    const std::vector<std::string_view> entry = split(fields[i], ' ');
    const std::string object(entry.at(2));
    const Path file = git.top() / fields[i + 1];
    const auto next_read = read_.lower_bound(file);
    const bool is_read = next_read != read_.end() && next_read->is_within(file);
    if (entry[0] == ":160000" && is_read) {
      const Git submodule = git.of_submodule(file);
      if (!submodule.commit_named(object))
        fail("the submodule {0} lacks its commit {1}. Fetch it with `git -C {0} fetch origin {1}`",
             file.string(), object);
      add_differences(submodule, object, version);
    } else if (!is_read && !is_named_like_source(file.filename().string())) {
      continue;
    } else if (entry[0].starts_with(":100")) {
      files.push_back(file);
      blobs.push_back(object);
    } else if (entry[0] == ":000000" && entry.at(1) == "160000") {
      for (auto read = next_read; read != read_.end() && read->is_within(file); ++read)
        version[*read] = std::nullopt;
    } else if (entry[0] == ":000000" && entry.at(1).starts_with("100")) {
      version[file] = std::nullopt;
    }
  }
  const Words contents = git.contents_of(blobs);
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::string text = replace_all(contents[i], "\r\n", "\n");
    if (text != text_in({}, files[i])) version[files[i]] = std::move(text);
  }
}

const FileTexts& Versions::at(const std::string& commit) {
  if (const auto known = versions_.find(commit); known != versions_.end()) return known->second;
  FileTexts version;
  for (const Path& file : untracked_) version[file] = std::nullopt;
  add_differences(git_, commit, version);
  return versions_[commit] = std::move(version);
}

std::set<std::string> Versions::touching(const Words& line) const {
  if (pathspecs_.empty()) return {};
  const std::string& last = line.back().empty() ? line.at(line.size() - 2) : line.back();
  Words command{"rev-list", "--full-history", last, "^" + line.front(), "--"};
  append(command, pathspecs_);
  const Words commits = git_.list(command);
  return {commits.begin(), commits.end()};
}

const std::vector<Path>& Versions::earlier_names(const Path& file) {
  const auto [known, is_new] = names_.try_emplace(file);
  std::vector<Path>& names = known->second;
  if (!is_new || !file.is_within(git_.top())) return names;
  for (const ChangedFile& change : changes_between(at("HEAD"), {}, git_).files) {
    if (change.path == file && !change.was.empty()) names.push_back(change.was);
  }
  const Path committed = (names.empty() ? file : names.back()).lexically_relative(git_.top());
  const Words fields = git_.list({"log", "--follow", "--name-status", "-z", "--format=", "--",
                                  ":(literal)" + committed.string()},
                                 '\0');
  // A rename is "R<score>" and two paths. Git also follows a copy, to a file that is another one.
  for (std::size_t i = 0; i + 1 < fields.size() && !fields[i].starts_with('C'); i += 2) {
    if (fields[i].starts_with('R')) names.push_back(git_.top() / fields[++i]);
  }
  return names;
}

}  // namespace cuda_budget
