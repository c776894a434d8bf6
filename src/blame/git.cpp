#include "blame/git.hpp"

#include <algorithm>

#include "os/process.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

std::string trimmed_text_of(const Path& file) {
  return is_file(file) ? std::string(trim(read_file(file))) : "";
}

}  // namespace

std::string checked_out_commit(const Path& folder) {
  const std::optional<Path> top = folder.empty() ? std::nullopt : work_tree_of(folder);
  if (!top) return {};
  try {
    Path own = *top / ".git";
    if (const std::string link = trimmed_text_of(own); link.starts_with("gitdir: "))
      own = *top / link.substr(link.find(' ') + 1);
    std::string head = trimmed_text_of(own / "HEAD");
    if (!head.starts_with("ref: ")) return head;
    const std::string branch = head.substr(head.find(' ') + 1);
    const Path shared = own / trimmed_text_of(own / "commondir");
    if (is_file(shared / branch)) return trimmed_text_of(shared / branch);
    const std::string packed = trimmed_text_of(shared / "packed-refs");
    for (const std::string_view line : split(packed, '\n')) {
      if (line.ends_with(" " + branch)) return std::string(line.substr(0, line.find(' ')));
    }
  } catch (const Error& error) {
    trace("the commit of this build is not known: {}", error.what());
  }
  return {};
}

std::string Git::ask(const Words& arguments, const std::string& input) const {
  const TemporaryFolder scratch;
  write_atomically(scratch.path() / "in", input);
  // A build that a hook has started inherits variables that name one repository and its index.
  Words words{"/bin/sh", "-c",
              R"(unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; exec "$@" <"$0/in" 2>"$0/errors")",
              scratch.path()};
  append(words, {"git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c",
                 "log.showSignature=false"});
  if (network_ == Network::refused) append(words, {"-c", "protocol.allow=never"});
  append(words, arguments);
  trace("git {}", list_some(arguments, 12));
  Captured run = capture({top_, words});
  if (run.exit.code == 127) fail("the program git was not found");
  const std::string errors = trimmed_text_of(scratch.path() / "errors");
  // Git answers "no", and "they differ", with status 1 alone.
  if (!run.exit.ok() && (run.exit.code != 1 || !errors.empty()))
    fail("git failed in {}: {}", top_.string(), errors);
  return std::move(run.output);
}

Words Git::list(const Words& arguments, char separator) const {
  const std::string text = ask(arguments);
  Words pieces;
  for (const std::string_view piece : split(text, separator)) {
    if (!piece.empty()) pieces.emplace_back(piece);
  }
  return pieces;
}

std::optional<std::string> Git::commit_named(const std::string& revision) const {
  if (revision.empty() || revision.starts_with('-')) return std::nullopt;
  const Words found = list({"rev-parse", "--quiet", "--verify", revision + "^{commit}"});
  return found.empty() ? std::nullopt : std::optional(found.front());
}

Words Git::parents_of(const std::string& commit) const {
  return list({"rev-parse", commit + "^@"});
}

std::optional<std::string> Git::common_ancestor(const std::string& one,
                                                const std::string& other) const {
  const Words found = list({"merge-base", one, other});
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::string Git::subject_of(const std::string& commit) const {
  const Words lines = list({"rev-list", "-1", "--format=%s", commit, "--"});
  return lines.size() > 1 ? lines[1] : "";
}

bool Git::is_shallow() const {
  return list({"rev-parse", "--is-shallow-repository"}) == Words{"true"};
}

Words Git::line_between(const std::string& first, const std::string& last) const {
  Words line;
  if (first.empty()) {
    line = list({"rev-list", "--first-parent", last, "--"});
  } else {
    const Words rows = list({"rev-list", "--parents", "--ancestry-path", last, "^" + first, "--"});
    std::map<std::string_view, std::vector<std::string_view>> descendants;
    for (const std::string& row : rows) {
      const std::vector<std::string_view> commits = split(row, ' ');
      descendants[commits.front()].assign(commits.begin() + 1, commits.end());
    }
    for (line = {last}; descendants.contains(line.back());) {
      const std::vector<std::string_view>& parents = descendants.at(line.back());
      const auto next = std::ranges::find_if(parents, [&](std::string_view parent) {
        return parent == first || descendants.contains(parent);
      });
      line.emplace_back(next == parents.end() ? std::string_view(first) : *next);
    }
  }
  std::ranges::reverse(line);
  return line;
}

Words Git::contents_of(const Words& blobs) const {
  if (blobs.empty()) return {};
  const std::string all = ask({"cat-file", "--batch=%(objectsize)"}, join(blobs, "\n") + "\n");
  Words contents;
  std::string_view rest = all;
  for (const std::string& blob : blobs) {
    const std::size_t end = rest.find('\n');
    const auto size = parse_number(rest.substr(0, end));
    if (!size || end + *size + 2 > rest.size())
      fail("the clone in {} lacks the object {}", top_.string(), blob);
    contents.emplace_back(rest.substr(end + 1, *size));
    rest.remove_prefix(end + *size + 2);
  }
  return contents;
}

}  // namespace cuda_budget
