#include "blame/hunks.hpp"

#include <algorithm>
#include <set>

#include "source/tokens.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

Words lines_with_ends(std::string_view text) {
  Words lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

Words some_lines(const Words& lines, std::size_t first, std::size_t count) {
  first = std::min(first, lines.size());
  const auto begin = lines.begin() + static_cast<std::ptrdiff_t>(first);
  return {begin, begin + static_cast<std::ptrdiff_t>(std::min(count, lines.size() - first))};
}

/// Reads "12,3" or "12" of a hunk's header. An empty range is given by the line before it.
std::pair<std::size_t, std::size_t> range_in(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ',');
  const std::size_t count = parts.size() > 1 ? parse_number(parts[1]).value_or(0) : 1;
  return {parse_number(parts.front()).value_or(1) - (count == 0 ? 0 : 1), count};
}

/// Two folders for Git to compare. A file is named by its place in `paths`.
class Comparison {
 public:
  Comparison(const FileTexts& before, const FileTexts& after, const Git& git)
      : git_(git.of_submodule(scratch_.path())) {
    std::set<Path> all;
    for (const FileTexts* version : {&before, &after}) {
      for (const auto& [file, text] : *version) all.insert(file);
    }
    for (const char* side : {"a", "b"}) make_private_folder(scratch_.path() / side);
    for (const Path& file : all) {
      const auto then = text_in(before, file);
      const auto now = text_in(after, file);
      if (then == now) continue;
      const std::string name = std::to_string(paths_.size());
      paths_.push_back(file);
      if (then) write_atomically(scratch_.path() / "a" / name, *then);
      if (now) write_atomically(scratch_.path() / "b" / name, *now);
    }
  }

  [[nodiscard]] Changes changes() const {
    Changes changes;
    const std::string diff =
        git_.ask({"-c", "core.autocrlf=false", "diff", "--no-index", "--no-ext-diff",
                  "--no-textconv", "--no-color", "--no-prefix", "--text", "--find-renames",
                  "--diff-filter=d", "--unified=0", "--inter-hunk-context=0", "a", "b"});
    Words before;
    Words after;
    for (const std::string_view line : split(diff, '\n')) {
      const std::vector<std::string_view> words = split(line, ' ');
      if (line.starts_with("diff --git ")) {
        // Git gives a new file its own name on both sides.
        const bool is_new = words.at(2).starts_with('b');
        changes.files.push_back({is_new ? Path() : path_of(words.at(2)), path_of(words.at(3)),
                                 is_new ? "" : read_file(scratch_.path() / words.at(2))});
        before = lines_with_ends(changes.files.back().before);
        after = lines_with_ends(read_file(scratch_.path() / words.at(3)));
      } else if (line.starts_with("@@ -")) {
        const auto [old_line, removed] = range_in(words.at(1).substr(1));
        const auto [new_line, added] = range_in(words.at(2).substr(1));
        changes.hunks.push_back({changes.files.size() - 1, old_line, new_line,
                                 some_lines(before, old_line, removed),
                                 some_lines(after, new_line, added)});
      }
    }
    return changes;
  }

 private:
  [[nodiscard]] const Path& path_of(std::string_view name) const {
    return paths_.at(parse_number(name.substr(2)).value_or(0));
  }

  TemporaryFolder scratch_;
  Git git_;
  std::vector<Path> paths_;
};

std::set<std::string> names_in(const Words& lines) {
  std::set<std::string> names;
  // Without its sign, a directive is read like any other line.
  const std::string text = replace_all(join(lines, ""), "#", " ");
  for (const SourceToken& token : tokenise(text).tokens) {
    if (is_name_char(token.text.front()) && !is_digit(token.text.front()))
      names.emplace(token.text);
  }
  return names;
}

/// How many removed and added lines go to the first half of a hunk.
using Cut = std::pair<std::size_t, std::size_t>;

/// If a hunk both edits lines and adds some, its two sides are out of step. The two lines that
/// start most alike are taken for one line, before and after, and the cut is made beside it.
std::optional<Cut> cut_at_edited_line(const Hunk& hunk) {
  constexpr std::size_t most_pairs = 10'000;
  if (hunk.removed.size() * hunk.added.size() > most_pairs) return std::nullopt;
  std::optional<Cut> best;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < hunk.removed.size(); ++i) {
    for (std::size_t k = 0; k < hunk.added.size(); ++k) {
      const std::string_view before = trim(hunk.removed[i]);
      const auto shared = static_cast<std::size_t>(
          std::ranges::mismatch(before, trim(hunk.added[k])).in1 - before.begin());
      if (shared <= longest || 2 * shared < before.size()) continue;
      longest = shared;
      best = i + k == 0 ? Cut{1, 1} : Cut{i, k};
    }
  }
  return best;
}

std::vector<Hunk> with_neighbours_joined(const std::vector<Hunk>& hunks) {
  std::vector<Hunk> joined;
  for (const Hunk& hunk : hunks) {
    Hunk* last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && last->file == hunk.file &&
        last->old_line + last->removed.size() == hunk.old_line &&
        last->new_line + last->added.size() == hunk.new_line) {
      append(last->removed, hunk.removed);
      append(last->added, hunk.added);
    } else {
      joined.push_back(hunk);
    }
  }
  return joined;
}

}  // namespace

std::optional<std::string> text_in(const FileTexts& version, const Path& file) {
  if (const auto found = version.find(file); found != version.end()) return found->second;
  return is_file(file) ? std::optional(replace_all(read_file(file), "\r\n", "\n")) : std::nullopt;
}

Changes changes_between(const FileTexts& before, const FileTexts& after, const Git& git) {
  return Comparison(before, after, git).changes();
}

FileTexts with_hunks(FileTexts before, const Changes& changes, const std::vector<Hunk>& hunks) {
  for (std::size_t i = 0; i < changes.files.size(); ++i) {
    const ChangedFile& file = changes.files[i];
    const Words lines = lines_with_ends(file.before);
    std::string text;
    std::size_t done = 0;
    bool exists = !file.was.empty();
    for (const Hunk& hunk : hunks) {
      if (hunk.file != i) continue;
      text += join(some_lines(lines, done, hunk.old_line - done), "") + join(hunk.added, "");
      done = hunk.old_line + hunk.removed.size();
      exists = true;
    }
    text += join(some_lines(lines, done, lines.size()), "");
    if (exists) before[file.path] = text;
    if (!file.was.empty()) before[file.was] = text;
  }
  return before;
}

std::vector<Hunk> halves_of(const Hunk& hunk) {
  const std::size_t lines = std::max(hunk.removed.size(), hunk.added.size());
  if (lines < 2) return {};
  const bool is_one_sided = hunk.removed.empty() || hunk.added.empty();
  const std::optional<Cut> cut =
      is_one_sided || hunk.removed.size() == hunk.added.size()
          ? Cut{std::min(lines / 2, hunk.removed.size()), std::min(lines / 2, hunk.added.size())}
          : cut_at_edited_line(hunk);
  if (!cut) return {};
  const auto [removed, added] = *cut;
  return {{hunk.file, hunk.old_line, hunk.new_line, some_lines(hunk.removed, 0, removed),
           some_lines(hunk.added, 0, added)},
          {hunk.file, hunk.old_line + removed, hunk.new_line + added,
           some_lines(hunk.removed, removed, lines), some_lines(hunk.added, added, lines)}};
}

std::vector<Hunk> least_lines(std::vector<Hunk> hunks,
                              const std::function<SubsetTrial(const std::vector<Hunk>&)>& run) {
  // Splitting a hunk of which every line is needed costs two trials for each line.
  constexpr std::size_t most_lines_to_split = 16;
  for (std::size_t i = 0; i < hunks.size();) {
    const std::vector<Hunk> halves = halves_of(hunks[i]);
    bool can_split = !halves.empty() && hunks[i].added.size() <= most_lines_to_split &&
                     hunks[i].removed.size() <= most_lines_to_split;
    const auto is_enough = [&](const Hunk& half) {
      std::vector<Hunk> fewer = hunks;
      fewer[i] = half;
      const SubsetTrial trial = run(fewer);
      can_split &= trial == SubsetTrial::no_effect;
      if (trial == SubsetTrial::has_effect) hunks = std::move(fewer);
      return trial == SubsetTrial::has_effect;
    };
    if (std::ranges::any_of(halves, is_enough)) continue;
    if (can_split) {
      hunks[i] = halves[1];
      hunks.insert(hunks.begin() + static_cast<std::ptrdiff_t>(i), halves[0]);
    } else {
      ++i;
    }
  }
  return with_neighbours_joined(hunks);
}

std::pair<Path, std::size_t> place_after(const Changes& changes, const Path& file,
                                         std::size_t line) {
  const auto changed = std::ranges::find(changes.files, file, &ChangedFile::was);
  if (changed == changes.files.end()) return {file, line};
  std::size_t moved = line;
  for (const Hunk& hunk : changes.hunks) {
    if (&changes.files[hunk.file] != &*changed || hunk.old_line > line) continue;
    const std::size_t offset = line - hunk.old_line;
    const auto same = offset < hunk.removed.size()
                          ? std::ranges::find(hunk.added, hunk.removed[offset])
                          : hunk.added.end();
    if (offset >= hunk.removed.size()) {
      moved = hunk.new_line + hunk.added.size() + offset - hunk.removed.size();
    } else if (same != hunk.added.end()) {
      moved = hunk.new_line + static_cast<std::size_t>(same - hunk.added.begin());
    } else {
      moved = hunk.new_line + (offset < hunk.added.size() ? offset : 0);
    }
  }
  return {changed->path, moved};
}

Words changed_names(const Hunk& hunk) {
  Words names;
  std::ranges::set_symmetric_difference(names_in(hunk.removed), names_in(hunk.added),
                                        std::back_inserter(names));
  return names;
}

}  // namespace cuda_budget
