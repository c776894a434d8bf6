#include "source/kernel_source.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "names/names.hpp"
#include "source/declarations.hpp"
#include "source/tokens.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

struct WrittenFile {
  Path path;
  std::string text;
  TokenisedSource source;
};

/// A token, and what the brackets after it hold if it has any: `void`, or `k(float* v)`.
struct Phrase {
  std::string_view word;
  std::string_view whole;
  std::span<const SourceToken> arguments;
  [[nodiscard]] bool has_brackets() const { return whole.size() > word.size(); }
};

/// What stands in one declaration before its body or its semicolon.
struct Head {
  const WrittenFile* file = nullptr;
  std::vector<Phrase> phrases;
  std::span<const SourceToken> parameters;  ///< Those of the macro that it stands in.

  [[nodiscard]] Edit before(std::string_view part, std::string text) const {
    const auto begin = static_cast<std::size_t>(part.data() - file->text.data());
    return {file->path, begin, begin, std::move(text)};
  }
};

/// Returns the line breaks of a text, each with the backslash that continues a macro.
std::string line_breaks_in(std::string_view text) {
  std::string breaks;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (contains("\\\r\n", text.substr(i, 1))) breaks += text[i];
  }
  return breaks;
}

std::string_view first_argument_of(const Phrase& phrase) {
  int depth = 0;
  std::string_view argument;
  for (const SourceToken& token : phrase.arguments) {
    if (token.text == "," && depth <= 0) break;
    depth += static_cast<int>(contains("<([{", token.text)) -
             static_cast<int>(contains(">)]}", token.text));
    argument = {phrase.arguments.front().text.begin(), token.text.end()};
  }
  return argument;
}

class KernelEditor {
 public:
  /// It returns false if it cannot edit the head, in which the last part of the name is at `name`.
  using HeadEdit = std::function<bool(const Declaration&, const Head&, std::size_t name)>;

  explicit KernelEditor(const KernelSource& source) : source_(&source) {
    for (const IncludedFile& included : included_files(source.preprocessed)) {
      if (included.is_system) continue;
      const auto [known, is_new] = files_.try_emplace(real_path(source.folder / included.path));
      if (!is_new) continue;
      WrittenFile& file = known->second;
      file = {known->first, source.read(known->first), {}};
      file.source = tokenise(file.text);
      for (const std::string_view macro : file.source.macros) {
        const auto end = std::ranges::find_if_not(macro, is_name_char);
        macros_.emplace(std::string_view(macro.begin(), end), std::pair(&file, macro));
      }
    }
  }

  std::vector<Edit> edit_each(const HeadEdit& edit) {
    const std::string wanted = without_template_arguments(source_->kernel);
    name_ = wanted.substr(wanted.rfind(':') + 1);
    for (const Declaration& declaration : find_declarations(source_->preprocessed)) {
      if (!declaration.kernel || declaration.name != wanted) continue;
      const auto known = files_.find(real_path(source_->folder / declaration.at.file));
      if (known == files_.end()) return {};
      const WrittenFile& file = known->second;
      const auto& tokens = file.source.tokens;
      const auto first =
          std::ranges::lower_bound(tokens, declaration.first_line, {}, &SourceToken::line);
      const auto last =
          std::ranges::upper_bound(tokens, declaration.last_line, {}, &SourceToken::line);
      std::set<std::string_view> entered;
      if (!edit_heads(heads_in({&file, {}, {}}, tokens, first, last), declaration, edit, entered))
        return {};
    }
    return edits_;
  }

  void add(const Edit& edit) {
    if (!is_among(edit, edits_)) edits_.push_back(edit);
  }

  /// Whether the word is `wanted`, or a macro that can expand to it.
  bool leads_to(std::string_view word, std::string_view wanted) {
    std::vector<std::string_view> pending{word};
    for (std::size_t i = 0; i < pending.size(); ++i) {
      if (pending[i] == wanted) return true;
      for (auto [macro, end] = macros_.equal_range(pending[i]); macro != end; ++macro) {
        for (const SourceToken& token : tokens_of(macro->second.second)) {
          if (!is_among(token.text, pending)) pending.push_back(token.text);
        }
      }
    }
    return false;
  }

 private:
  using Tokens = std::vector<SourceToken>;

  const Tokens& tokens_of(std::string_view macro) {
    const auto [known, is_new] = macro_tokens_.try_emplace(macro.data());
    if (is_new) known->second = tokenise(macro).tokens;
    return known->second;
  }

  static std::vector<Head> heads_in(const Head& blank, const Tokens& tokens,
                                    Tokens::const_iterator next, Tokens::const_iterator last) {
    std::vector<Head> heads{blank};
    for (; next < last; ++next) {
      Phrase phrase{next->text, next->text, {}};
      if (phrase.word == ";" || phrase.word == "{" || phrase.word == "}") {
        heads.push_back(blank);
        continue;
      }
      // In `NAME(k)(float* v)`, the second brackets are a phrase with no word.
      const auto open = phrase.word == "(" ? next : next + 1;
      if (open != tokens.end() && open->text == "(") {
        if (open == next) phrase.word = phrase.word.substr(0, 0);
        next = tokens.begin() + static_cast<std::ptrdiff_t>(open->partner);
        phrase.whole = {phrase.whole.begin(), next->text.end()};
        phrase.arguments = {std::min(open + 1, next), next};
      }
      heads.back().phrases.push_back(phrase);
    }
    return heads;
  }

  /// Whether a piece of a name that a macro may paste together can belong to the kernel's.
  [[nodiscard]] bool fits_name(const Head& head, std::string_view piece) const {
    return piece == name_ || piece.empty() || piece == ">" || macros_.contains(piece) ||
           std::ranges::count(head.parameters, piece, &SourceToken::text) != 0 ||
           (!head.parameters.empty() && contains(name_, piece));
  }

  bool edit_heads(const std::vector<Head>& heads, const Declaration& declaration,
                  const HeadEdit& edit, std::set<std::string_view>& entered) {
    bool any = false;
    for (const Head& head : heads) {
      bool is_global = false;
      const std::size_t none = head.phrases.size();
      std::size_t name = none;
      for (std::size_t i = 0; i < head.phrases.size(); ++i) {
        const Phrase& phrase = head.phrases[i];
        if (leads_to(phrase.word, "__global__")) {
          is_global = true;
          name = none;
          // The name and arguments can be the macro's, or can follow it.
          if (i + 1 == head.phrases.size() || leads_to(head.phrases[i + 1].word, "__global__"))
            any |= edit_macro(phrase.word, declaration, edit, entered);
        } else if (is_global && phrase.has_brackets() && !is_specifier(phrase.word)) {
          name = i;
        }
      }
      if (name == none || !fits_name(head, head.phrases[name].word)) continue;
      if (!edit(declaration, head, name)) return false;
      any = true;
    }
    return any;
  }

  bool edit_macro(std::string_view name, const Declaration& declaration, const HeadEdit& edit,
                  std::set<std::string_view>& entered) {
    if (!entered.insert(name).second) return false;
    bool any = false;
    for (auto [macro, end] = macros_.equal_range(name); macro != end; ++macro) {
      const auto [file, text] = macro->second;
      const Tokens& tokens = tokens_of(text);
      if (tokens.size() < 2) continue;
      const std::size_t body =
          text.substr(name.size()).starts_with('(') ? tokens[1].partner + 1 : 1;
      const Head blank{file, {}, std::span(tokens).subspan(1, body - 1)};
      const auto first = tokens.begin() + static_cast<std::ptrdiff_t>(body);
      any |= edit_heads(heads_in(blank, tokens, first, tokens.end()), declaration, edit, entered);
    }
    return any;
  }

  const KernelSource* source_;
  std::string name_;
  std::map<Path, WrittenFile> files_;
  std::multimap<std::string_view, std::pair<const WrittenFile*, std::string_view>> macros_;
  std::map<const char*, Tokens> macro_tokens_;
  std::vector<Edit> edits_;
};

}  // namespace

std::string attribute_text(const LaunchAttributes& attributes) {
  if (attributes.max_registers) return formatted("__maxnreg__({})", *attributes.max_registers);
  if (!attributes.max_threads) return {};
  std::string arguments = std::to_string(*attributes.max_threads);
  if (attributes.min_blocks || attributes.max_cluster_blocks) {
    arguments += formatted(", {}", attributes.min_blocks.value_or(0));
  }
  if (attributes.max_cluster_blocks) arguments += formatted(", {}", *attributes.max_cluster_blocks);
  return formatted("__launch_bounds__({})", arguments);
}

std::vector<Edit> attribute_edits(const KernelSource& source, const LaunchAttributes& attributes,
                                  std::optional<Size> present_threads) {
  KernelEditor editor(source);
  const std::string attribute = attribute_text(attributes);
  return editor.edit_each([&](const Declaration& declaration, const Head& head, std::size_t name) {
    const std::vector<Phrase>& phrases = head.phrases;
    if (!declaration.has_register_limit) {
      // It goes after the return type. If a macro hides that, it goes before the name.
      std::size_t place = name;
      while (place > 0 && phrases[place - 1].word != "void" &&
             !editor.leads_to(phrases[place - 1].word, "__global__"))
        --place;
      editor.add(head.before(phrases[place].whole, attribute + " "));
      return true;
    }
    bool replaced = false;
    for (const Phrase& phrase : phrases) {
      const bool is_limit = std::ranges::any_of(
          Words{"__launch_bounds__", "launch_bounds", "__maxnreg__", "maxnreg"},
          [&](const std::string& limit) { return editor.leads_to(phrase.word, limit); });
      if (!is_limit || editor.leads_to(phrase.word, "__global__")) continue;
      std::string text = attribute;
      if (const std::string_view threads = first_argument_of(phrase);
          phrase.word == "__launch_bounds__" && !threads.empty() && present_threads &&
          attributes.max_threads == present_threads)
        text = formatted("__launch_bounds__({}{}", threads,
                         attribute.substr(attribute.find_first_of(",)")));
      Edit edit = head.before(
          phrase.whole, text + line_breaks_in(phrase.whole).substr(line_breaks_in(text).size()));
      edit.end += phrase.whole.size();
      editor.add(edit);
      replaced = true;
    }
    return replaced;
  });
}

std::vector<Edit> grid_constant_edits(const KernelSource& source, Size argument) {
  KernelEditor editor(source);
  return editor.edit_each([&](const Declaration&, const Head& head, std::size_t name) {
    std::optional<std::string_view> start;
    bool is_const = false;
    Size number = 1;
    int depth = 0;
    for (const SourceToken& token : head.phrases[name].arguments) {
      if (number == argument && !start) start = token.text;
      if (contains("<([{", token.text)) ++depth;
      if (contains(">)]}", token.text)) --depth;
      if (token.text == "," && depth == 0) ++number;
      is_const |= number == argument && depth == 0 && token.text == "const";
    }
    if (start)
      editor.add(head.before(*start, is_const ? "__grid_constant__ " : "const __grid_constant__ "));
    return true;  // An overload may have fewer arguments.
  });
}

}  // namespace cuda_budget
