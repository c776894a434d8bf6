// Less unrolling leaves fewer values live at once, and less code. More of it lets an array that the
// loop indexes stay in registers.
#include "edits/candidate.hpp"
#include "support/lists.hpp"

#include <algorithm>

namespace cuda_budget {
namespace {

/// The bytes that now say how a loop is unrolled: a `#pragma`, a `_Pragma`, or a macro such as
/// UNROLL.
std::optional<Edit> present_pragma(const Outline& file, std::size_t keyword) {
  const std::string_view text = file.text();
  const std::size_t end = file.offset_of(keyword);
  for (std::size_t at = text.find('\n', file.offset_of(keyword - 1)); at < end;
       at = text.find('\n', at + 1)) {
    const std::string_view line = trim(text.substr(at + 1, text.find('\n', at + 1) - at - 1));
    const auto begin = static_cast<std::size_t>(line.data() - text.data());
    const std::string_view directive = trim(line.substr(0, line.find("//")));
    if (line.starts_with('#') && contains(directive, "pragma") && contains(directive, "unroll"))
      return Edit{file.file(), begin, begin + directive.size(), std::string(directive)};
  }
  std::size_t first = keyword - 1;
  if (file.at(first) == ")" && file.at(first - 2) == "(") first -= 3;
  const Edit macro = file.replacement(
      {first, keyword},
      std::string(text.substr(file.offset_of(first), end - file.offset_of(first))));
  const bool is_pragma =
      file.is_name(first) && file.at(first) != "if" && contains(lower(macro.text), "unroll");
  return is_pragma ? std::optional(macro) : std::nullopt;
}

/// `count` is empty for unrolling the whole loop. There is no change if the loop has just that.
CodeChanges unrolled_by(const Outline& file, const WrittenLoop& loop, const std::string& count) {
  const std::size_t keyword = loop.whole.begin;
  const std::string words(trim("unroll " + count));
  const auto indentation = file.indentation_of(keyword);
  Edit edit = file.insertion(keyword, formatted("_Pragma(\"{}\") ", words));
  if (const auto present = present_pragma(file, keyword)) {
    if (trim(present->text).ends_with(words)) return {};
    const bool has_own_line =
        present->text.starts_with('#') ||
        (indentation &&
         trim(split(std::string_view(file.text()).substr(0, present->begin), '\n').back()).empty());
    edit = {file.file(), present->begin, present->end,
            has_own_line ? "#pragma " + words : std::string(trim(edit.text))};
  } else if (indentation) {
    const bool indents_pragmas =
        contains(file.text(), " #pragma") || contains(file.text(), "\t#pragma");
    edit.begin = edit.end = edit.begin - indentation->size();
    edit.text =
        formatted("{}#pragma {}{}", indents_pragmas ? *indentation : "", words, file.line_end());
  }
  return {{"#pragma " + words + " at", short_place(file, keyword), {edit}}};
}

template <class Visit>
void for_each_loop(const EditScope& scope, Visit visit) {
  for (const Outline* file : scope.files) {
    for (const WrittenLoop& loop : file->loops()) {
      // `do { ... } while (0)` is no loop.
      const LineUse use = scope.use_of(*file, loop.whole);
      if (use.instructions > 0 &&
          (file->at(loop.whole.begin) != "do" || file->at(loop.whole.end - 3) != "0"))
        visit(*file, loop, use);
    }
  }
}

/// Returns the extents of the local arrays that the loop's counter indexes. They leave the
/// registers unless the loop is unrolled.
Words arrays_indexed_by(const Outline& file, const WrittenLoop& loop) {
  Words extents;
  for (std::size_t i = loop.header.end; i < loop.whole.end; ++i) {
    const WrittenVariable* array = file.at(i + 1) == "[" ? file.variable_at(i) : nullptr;
    if (array == nullptr || array->extents.empty() || array->name == i ||
        file.has(array->type, {"__shared__", "static"}))
      continue;
    std::size_t end = i + 1;
    while (file.at(end) == "[") end = file.after(end);
    for (std::size_t part = i + 1; part < end; ++part) {
      const WrittenVariable* index = file.variable_at(part);
      if (index != nullptr && loop.header.holds(index->name)) add_once(extents, array->extents);
    }
  }
  return extents;
}

}  // namespace

Candidates less_unrolling(const EditScope& scope) {
  Candidates found;
  Candidate all{{}, 0.3};
  for_each_loop(scope, [&](const Outline& file, const WrittenLoop& loop, const LineUse& use) {
    const double size =
        static_cast<double>(use.instructions) / static_cast<double>(scope.instructions);
    const bool needs_unrolling = !arrays_indexed_by(file, loop).empty();
    const double promise =
        std::min(1.0, use.unrolled_share + (0.3 * use.share) + (0.2 * std::min(size, 1.0))) *
        (needs_unrolling ? 0.2 : 1);
    found.push_back({unrolled_by(file, loop, "1"), promise});
    if (needs_unrolling) return;
    found.push_back({unrolled_by(file, loop, "2"), promise / 4});
    append(all.changes, unrolled_by(file, loop, "1"));
  });
  found.push_back(std::move(all));
  return found;
}

Candidates more_unrolling(const EditScope& scope) {
  Candidates found;
  if (scope.resource != Resource::stack) return found;
  Candidate all{{}, 0.6};
  for_each_loop(scope, [&](const Outline& file, const WrittenLoop& loop, const LineUse& use) {
    const Words arrays = arrays_indexed_by(file, loop);
    if (use.indexing_share == 0 && arrays.empty()) return;
    const double promise = 0.1 + (0.8 * std::min(use.indexing_share, 1.0));
    found.push_back({unrolled_by(file, loop, ""), promise});
    append(all.changes, unrolled_by(file, loop, ""));
    // An index such as `i % 16` is known in each copy of a loop that is unrolled 16 times.
    for (const std::string& extents : arrays) {
      const std::string count(between(extents, "[", "]").value_or(""));
      if (parse_number(count) && file.has(loop.whole, {"%", "&"}))
        found.push_back({unrolled_by(file, loop, count), promise + 0.05});
    }
  });
  found.push_back(std::move(all));
  return found;
}

}  // namespace cuda_budget
