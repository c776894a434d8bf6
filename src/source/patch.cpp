#include "source/patch.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

using Lines = std::vector<std::string_view>;
constexpr std::size_t context_lines = 3;

/// Each line keeps its end.
Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// The lines from `first` up to `end` become `text`.
struct NewLines {
  std::size_t first = 0;
  std::size_t end = 0;
  std::string text = {};
};

std::vector<NewLines> whole_lines(const std::string& text, const Lines& lines,
                                  std::vector<Edit> edits) {
  const auto start_of = [&](std::size_t line) {
    return line < lines.size() ? static_cast<std::size_t>(lines[line].data() - text.data())
                               : text.size();
  };
  const auto line_at = [&](std::size_t offset) {
    return static_cast<std::size_t>(
        std::ranges::count(std::string_view(text).substr(0, offset), '\n'));
  };
  std::ranges::stable_sort(edits, {}, &Edit::begin);
  std::vector<NewLines> changes;
  for (auto next = edits.begin(); next != edits.end();) {
    NewLines change{line_at(next->begin), line_at(next->begin) + 1};
    std::vector<Edit> own;
    for (; next != edits.end() && line_at(next->begin) < change.end; ++next) {
      change.end = std::max(change.end, line_at(next->end) + 1);
      own.push_back({next->file, next->begin - start_of(change.first),
                     next->end - start_of(change.first), next->text});
    }
    change.end = std::min(change.end, lines.size());
    change.text = edited(
        text.substr(start_of(change.first), start_of(change.end) - start_of(change.first)), own);
    // A line that only has another put before or after it is no change.
    for (; change.end > change.first &&
           ("\n" + change.text).ends_with("\n" + std::string(lines[change.end - 1]));
         --change.end)
      change.text.resize(change.text.size() - lines[change.end - 1].size());
    for (; change.first < change.end && lines[change.first].ends_with('\n') &&
           change.text.starts_with(lines[change.first]);
         ++change.first)
      change.text.erase(0, lines[change.first].size());
    changes.push_back(std::move(change));
  }
  return changes;
}

std::string marked(char sign, std::span<const std::string_view> lines) {
  std::string text;
  for (const std::string_view line : lines)
    text += formatted("{}{}{}", sign, line,
                      line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
  return text;
}

std::string& side_of(ChangedLines& change, char sign) {
  return sign == '-' ? change.before : change.after;
}

std::string hunks_of(const std::string& text, const std::vector<Edit>& edits) {
  const Lines lines = lines_of(text);
  const auto part = [&](std::size_t first, std::size_t end) {
    return std::span(lines).subspan(first, end - first);
  };
  const std::vector<NewLines> changes = whole_lines(text, lines, edits);
  std::string hunks;
  std::size_t added = 0;
  std::size_t removed = 0;
  for (auto next = changes.begin(); next != changes.end();) {
    const std::size_t first = next->first - std::min(next->first, context_lines);
    const std::size_t new_first = first + added - removed;
    std::size_t done = first;
    std::string body;
    for (; next != changes.end() && next->first <= done + 2 * context_lines; done = next++->end) {
      const Lines fresh = lines_of(next->text);
      body += marked(' ', part(done, next->first)) + marked('-', part(next->first, next->end)) +
              marked('+', fresh);
      added += fresh.size();
      removed += next->end - next->first;
    }
    const std::size_t end = std::min(done + context_lines, lines.size());
    hunks += formatted("@@ -{},{} +{},{} @@\n{}{}", first + 1, end - first, new_first + 1,
                       end + added - removed - new_first, body, marked(' ', part(done, end)));
  }
  return hunks;
}

}  // namespace

std::string edited(std::string_view text, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {},
                           [](const Edit& edit) { return std::pair(edit.begin, edit.end); });
  std::string result;
  std::size_t done = 0;
  for (const Edit& edit : edits) {
    if (edit.begin < done) fail("two edits of {} overlap", edit.file.string());
    if (edit.end < edit.begin || edit.end > text.size())
      fail("an edit does not lie within {}", edit.file.string());
    result.append(text.substr(done, edit.begin - done)).append(edit.text);
    done = edit.end;
  }
  return result.append(text.substr(done));
}

std::string patch_of(const std::vector<Edit>& edits, const Path& root,
                     const std::function<std::string(const Path&)>& read) {
  std::map<Path, std::vector<Edit>> by_file;
  for (const Edit& edit : edits) by_file[real_path(edit.file)].push_back(edit);
  const Path top = real_path(root);
  std::string patch;
  for (const auto& [file, own] : by_file) {
    if (!file.is_within(top)) return {};
    const std::string name = file.lexically_relative(top);
    // A tab tells Git where a name with spaces ends.
    patch += formatted("--- a/{0}{1}\n+++ b/{0}{1}\n{2}", name, contains(name, " ") ? "\t" : "",
                       hunks_of(read(file), own));
  }
  return patch;
}

std::vector<ChangedLines> changes_in(std::string_view patch) {
  std::vector<ChangedLines> changes;
  std::string file;
  std::uint64_t line = 0;
  std::uint64_t old_lines_left = 0;
  constexpr char header = '@';
  char last = header;
  for (const std::string_view text : lines_of(patch)) {
    const char sign = text.front();
    if (old_lines_left == 0 && text.starts_with("--- a/")) {
      file = trim(text.substr(6));
      last = header;
    } else if (last == header && sign != '@') {
      continue;
    } else if (sign == '@') {
      line = parse_number(between(text, "-", ",").value_or("")).value_or(1);
      old_lines_left = parse_number(between(text, ",", " ").value_or("")).value_or(0);
      last = ' ';
    } else if (sign == '\\') {
      if (last != ' ') side_of(changes.back(), last).pop_back();
    } else if (sign == '+' || old_lines_left > 0) {
      if (sign != ' ' && last == ' ') changes.push_back({file, line, {}, {}});
      if (sign == ' ' && last != ' ') changes.back().following = text.substr(1);
      if (sign != ' ') side_of(changes.back(), sign) += text.substr(1);
      if (sign != '+') std::tie(line, old_lines_left) = std::pair(line + 1, old_lines_left - 1);
      last = sign;
    }
  }
  return changes;
}

Edit edit_for(const ChangedLines& change, const Path& file, std::string_view text) {
  const Lines lines = lines_of(text);
  const std::size_t begin =
      change.line - 1 < lines.size()
          ? static_cast<std::size_t>(lines[change.line - 1].data() - text.data())
          : text.size();
  if (change.line - 1 > lines.size() || !text.substr(begin).starts_with(change.before))
    fail("{} has changed since the fix was tried", file.string());
  return {file, begin, begin + change.before.size(), change.after};
}

}  // namespace cuda_budget
