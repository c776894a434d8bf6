#include "source/kernel_source.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "names/names.hpp"
#include "source/tokens.hpp"

namespace cuda_budget {
namespace {

/// The tokens of one declaration of a kernel.
struct KernelTokens {
  std::size_t first = 0;
  std::size_t mark = 0;  ///< The `__global__`, or the attribute that it has become.
  std::size_t name = 0;
  std::size_t parameters = 0;  ///< The opening bracket.
  std::size_t last = 0;        ///< The `;`, or the `{` of its body.
};

/// Replaces the bytes from `begin` up to `end`.
struct TextEdit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

class KernelFinder {
 public:
  explicit KernelFinder(std::string_view text) : text_(text), tokens_(tokenise(text).tokens) {}

  [[nodiscard]] std::string_view at(std::size_t i) const {
    return i < tokens_.size() ? tokens_[i].text : std::string_view{};
  }
  [[nodiscard]] std::size_t line(std::size_t i) const { return tokens_[i].line; }
  /// The bracket that closes the one at `i`. For any other token it is `i`.
  [[nodiscard]] std::size_t partner(std::size_t i) const {
    return i < tokens_.size() ? tokens_[i].partner : i;
  }
  [[nodiscard]] std::size_t offset(std::size_t i) const {
    return i < tokens_.size() ? static_cast<std::size_t>(at(i).data() - text_.data())
                              : text_.size();
  }
  [[nodiscard]] bool is_attribute(std::size_t i, std::string_view name) const {
    return at(i) == "__attribute__" && at(i + 3) == name;
  }

  [[nodiscard]] std::vector<KernelTokens> declarations(std::string_view kernel) const {
    const std::string plain = without_template_arguments(kernel);
    const std::string name = plain.substr(plain.rfind(':') + 1);
    std::vector<KernelTokens> found;
    for (std::size_t i = 0, first = 0; i < tokens_.size(); ++i) {
      if (ends_declaration(i)) first = i + 1;
      if (at(i) != "__global__" && !is_attribute(i, "global")) continue;
      KernelTokens declaration{first, i, 0, 0, i};
      for (std::size_t& next = declaration.last; !ends_declaration(next);
           next = partner(next) + 1) {
        if (declaration.name == 0 && at(next) == name) declaration.name = next;
        if (declaration.name != 0 && declaration.parameters == 0 && at(next) == "(") {
          declaration.parameters = next;
        }
      }
      if (declaration.parameters != 0) found.push_back(declaration);
      i = declaration.last - 1;
    }
    return found;
  }

  /// The edits must not overlap. The line breaks in what they replace are kept.
  [[nodiscard]] std::optional<std::string> edited(std::vector<TextEdit> edits) const {
    if (edits.empty()) return std::nullopt;
    std::ranges::stable_sort(edits, {},
                             [](const TextEdit& edit) { return std::pair(edit.begin, edit.end); });
    std::string result;
    std::size_t done = 0;
    for (const TextEdit& edit : edits) {
      if (edit.begin < done) continue;
      result.append(text_.substr(done, edit.begin - done)).append(edit.text);
      const auto breaks = std::ranges::count(text_.substr(edit.begin, edit.end - edit.begin), '\n');
      result.append(static_cast<std::size_t>(breaks), '\n');
      done = edit.end;
    }
    return result.append(text_.substr(done));
  }

 private:
  [[nodiscard]] bool ends_declaration(std::size_t i) const {
    return at(i).empty() || at(i) == ";" || at(i) == "{" || at(i) == "}";
  }

  std::string_view text_;
  std::vector<SourceToken> tokens_;
};

/// The attribute's name and arguments, without its underscores.
std::pair<std::string_view, std::string> attribute_parts(const LaunchAttributes& attributes) {
  if (attributes.max_registers) return {"maxnreg", std::to_string(*attributes.max_registers)};
  if (!attributes.max_threads) return {};
  std::string arguments = std::to_string(*attributes.max_threads);
  if (attributes.min_blocks || attributes.max_cluster_blocks) {
    arguments += fmt::format(", {}", attributes.min_blocks.value_or(0));
  }
  if (attributes.max_cluster_blocks)
    arguments += fmt::format(", {}", *attributes.max_cluster_blocks);
  return {"launch_bounds", arguments};
}

/// Turns comments into blanks. Line breaks stay.
std::string without_comments(std::string_view source) {
  std::string text(source);
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    if (text[at] == '"') {
      at = std::min(text.find_first_of("\"\n", at + 1), text.size());
    } else if (text[at] == '/' && (text[at + 1] == '/' || text[at + 1] == '*')) {
      const std::string_view closer = text[at + 1] == '/' ? "\n" : "*/";
      const std::size_t end = std::min(text.find(closer, at + 2), text.size()) + closer.size();
      for (; at < std::min(end, text.size()); ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
      --at;
    }
  }
  return text;
}

}  // namespace

std::string attribute_text(const LaunchAttributes& attributes) {
  const auto [name, arguments] = attribute_parts(attributes);
  return name.empty() ? "" : fmt::format("__{}__({})", name, arguments);
}

std::optional<std::string> with_kernel_attributes(std::string_view preprocessed,
                                                  std::string_view kernel,
                                                  const LaunchAttributes& attributes) {
  const KernelFinder source(preprocessed);
  const auto [name, arguments] = attribute_parts(attributes);
  std::vector<TextEdit> edits;
  for (const KernelTokens& declaration : source.declarations(kernel)) {
    const std::size_t mark = source.offset(declaration.mark);
    edits.push_back(
        {mark, mark, name.empty() ? "" : fmt::format("__attribute__(({}({}))) ", name, arguments)});
    for (std::size_t i = declaration.first; i < declaration.last; ++i) {
      if (source.is_attribute(i, "launch_bounds") || source.is_attribute(i, "maxnreg")) {
        edits.push_back({source.offset(i), source.offset(source.partner(i + 1)) + 1, ""});
      }
    }
  }
  std::erase_if(edits, [&](const TextEdit& edit) { return edit.end > preprocessed.size(); });
  return source.edited(std::move(edits));
}

std::optional<std::string> with_grid_constant(std::string_view preprocessed,
                                              std::string_view kernel, Size argument) {
  const KernelFinder source(preprocessed);
  std::vector<TextEdit> edits;
  for (const KernelTokens& declaration : source.declarations(kernel)) {
    std::optional<std::size_t> start;
    bool is_const = false;
    Size number = 1;
    int angles = 0;
    for (std::size_t i = declaration.parameters + 1; i < source.partner(declaration.parameters);
         i = source.partner(i) + 1) {
      if (number == argument && !start) start = source.offset(i);
      if (source.at(i) == "<") ++angles;
      if (source.at(i) == ">") --angles;
      if (source.at(i) == "," && angles == 0) ++number;
      is_const |= number == argument && angles == 0 && source.at(i) == "const";
    }
    if (!start) continue;
    edits.push_back({*start, *start,
                     fmt::format("{}__attribute__((grid_constant)) ", is_const ? "" : "const ")});
  }
  return source.edited(std::move(edits));
}

std::optional<Size> kernel_line(std::string_view source, std::string_view kernel) {
  const std::string text = without_comments(source);
  const KernelFinder finder(text);
  std::vector<KernelTokens> definitions = finder.declarations(kernel);
  std::erase_if(definitions,
                [&](const KernelTokens& found) { return finder.at(found.last) != "{"; });
  if (definitions.size() != 1) return std::nullopt;
  return finder.line(definitions.front().name);
}

}  // namespace cuda_budget
