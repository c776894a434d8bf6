// This is no C++ parser. After preprocessing, `__constant__` and its kin read
// `__attribute__((constant))`. From each such attribute the scan walks to the names being defined,
// and it follows braces to know their scopes. What it does not understand it leaves out, and a name
// that is not found has no line.
#include "source/declarations.hpp"

#include <algorithm>
#include <unordered_map>

#include "names/demangle.hpp"
#include "names/names.hpp"
#include "source/tokens.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_identifier(std::string_view word) {
  return !word.empty() && is_name_char(word.front()) && !is_digit(word.front()) &&
         !word.ends_with('"');
}

/// It stands among the scopes for a block of `extern "C"`, in which a kernel's name has none.
constexpr std::string_view c_linkage = "\"C\"";

class DeclarationScanner {
 public:
  explicit DeclarationScanner(std::string_view text) : source_(tokenise(text)) {}

  std::vector<Declaration> scan() && {
    std::size_t statement = 0;
    bool is_read = false;
    for (std::size_t i = 0; i < source_.tokens.size(); ++i) {
      const std::string_view word = at(i);
      const bool names_space =
          word == "__attribute__" &&
          one_of(at(i + 3), {"constant", "device", "shared", "managed", "global"});
      if (!is_read && (names_space || word == "__global__")) {
        is_read = true;
        read_declarators(statement, i);
      }
      if (word == "{") scopes_.push_back(scope_opened_by(statement, i));
      if (word == "}" && !scopes_.empty()) scopes_.pop_back();
      if (one_of(word, {";", "{", "}"})) {
        statement = i + 1;
        is_read = false;
      }
    }
    return std::move(found_);
  }

  /// A mention inside a function has that function among its scopes, and so never has the name.
  std::vector<NamedDeclaration> scan_for(const std::string& wanted) && {
    std::vector<NamedDeclaration> found;
    std::size_t statement = 0;
    for (std::size_t i = 0; i < source_.tokens.size();) {
      const std::string_view word = at(i);
      std::size_t next = i + 1;
      if (word == "{") scopes_.push_back(scope_opened_by(statement, i));
      if (word == "}" && !scopes_.empty()) scopes_.pop_back();
      if (one_of(word, {";", "{", "}"})) statement = next;
      if (word == "=") next = skip_to(i, {";", "}"});
      if (one_of(word, {"(", "["})) next = after_group(i);
      if (word == "template" && at(next) == "<") next = after_group(next);
      if (is_identifier(word) && word != "template") {
        std::string name;
        std::size_t last = 0;
        next = read_name(i, name, last);
        if (wanted.ends_with(at(last)) && !source_.files[source_.tokens[last].file].in_toolkit &&
            (may_name(name, wanted) || (name == wanted && holds(statement, i, c_linkage))) &&
            one_of(at(next), {"(", "[", "=", ",", ";", "{", "__attribute__"}))
          found.push_back(named_declaration(statement, last, next));
      }
      i = next;
    }
    return found;
  }

 private:
  [[nodiscard]] std::string_view at(std::size_t i) const {
    return i < source_.tokens.size() ? source_.tokens[i].text : std::string_view{};
  }

  /// The token after the brackets that open at `i`.
  [[nodiscard]] std::size_t after_group(std::size_t i) const {
    if (at(i) != "<") return i < source_.tokens.size() ? source_.tokens[i].partner + 1 : i + 1;
    for (int depth = 0; !one_of(at(i), {"", ";", "{", "}"});) {
      if (at(i) == "<") ++depth;
      if (at(i) == ">" && --depth == 0) return i + 1;
      i = at(i) == "(" ? after_group(i) : i + 1;
    }
    return i;
  }

  /// The token after `a::b<c>::d`, which starts at `i`. `last` becomes the place of `d`.
  std::size_t read_name(std::size_t i, std::string& name, std::size_t& last) const {
    name.clear();
    while (true) {
      last = i;
      name += at(i++);
      if (at(i) == "<") i = after_group(i);
      if (at(i) != "::" || !is_identifier(at(i + 1))) return i;
      name += at(i++);
    }
  }

  /// The name that the scope has in a demangled symbol; empty for a plain block.
  [[nodiscard]] std::string scope_opened_by(std::size_t i, std::size_t brace) const {
    if (at(brace - 1) == c_linkage) return std::string(c_linkage);
    std::string scope;
    std::string name;
    std::size_t last = 0;
    while (i < brace) {
      const std::string_view word = at(i);
      if (one_of(word, {"if", "for", "while", "switch", "catch", "="})) return {};
      if (word == "namespace") scope = anonymous_namespace;
      if (is_specifier(word) && at(i + 1) == "(") {
        i = after_group(i + 1);
      } else if (is_identifier(word) && word != "namespace") {
        const bool named = i > 0 && one_of(at(i - 1), {"namespace", "struct", "class", "union"});
        i = read_name(i, name, last);
        if (at(i) == "(") return name;
        if (named) scope = name;
      } else {
        i = one_of(word, {"(", "["}) ? after_group(i) : i + 1;
      }
    }
    return scope;
  }

  [[nodiscard]] std::string in_scopes(const std::string& name) const {
    std::string whole;
    for (const std::string& scope : scopes_) {
      if (!scope.empty() && scope != c_linkage) whole += scope + "::";
    }
    return whole + name;
  }

  /// A definition outside its class may leave out namespaces that are inline, or that it is using.
  [[nodiscard]] bool may_name(const std::string& written, const std::string& wanted) const {
    const std::string whole = in_scopes(written);
    if (whole == wanted || !contains(written, "::")) return whole == wanted;
    const std::vector<std::string_view> own = split(whole, ':');
    const std::vector<std::string_view> all = split(wanted, ':');
    auto next = all.begin();
    for (const std::string_view part : own) {
      next = std::find(next, all.end(), part);
      if (next == all.end()) return false;
      ++next;
    }
    return next == all.end();
  }

  [[nodiscard]] NamedDeclaration named_declaration(std::size_t first, std::size_t name,
                                                   std::size_t next) const {
    const auto has_space = [&](std::string_view space) {
      return has_attribute(first, name, space) || holds(first, name, formatted("__{}__", space));
    };
    NamedDeclaration found{
        {source_.files[source_.tokens[name].file].path, source_.tokens[name].line},
        source_.tokens[first].line,
        at(next) == "("};
    const std::string_view end = at(skip_to(next, {";", "{", "}", "="}));
    found.defines = found.function ? end == "{" : end != ";" || !holds(first, name, "extern");
    found.is_kernel = has_space("global");
    found.on_device =
        found.is_kernel || has_space("device") || has_space("constant") || has_space("managed");
    found.is_template = holds(first, name, "template");
    found.is_static = holds(first, name, "static");
    found.is_inline = holds(first, name, "inline") || holds(first, name, "__inline__") ||
                      holds(first, name, "__forceinline__");
    return found;
  }

  void add(const std::string& name, std::size_t token, bool function) {
    Declaration declaration;
    declaration.name = in_scopes(name);
    declaration.function = function;
    const SourceFile& file = source_.files[source_.tokens[token].file];
    declaration.at = {file.path, source_.tokens[token].line};
    if (!function) {
      if (mentions_.empty()) {
        for (const SourceToken& each : source_.tokens) ++mentions_[each.text];
      }
      declaration.named_again = mentions_[at(token)] > 1;
    }
    declaration.in_toolkit = file.in_toolkit;
    declaration.included_at = file.included_at;
    declaration.included_header = file.included_header;
    found_.push_back(std::move(declaration));
  }

  void add_function(const std::string& name, std::size_t first, std::size_t token,
                    std::size_t end) {
    const bool kernel = holds(first, token, "__global__") || has_attribute(first, token, "global");
    if (at(end).empty() || (at(end) != "{" && !kernel)) return;
    add(name, token, true);
    Declaration& declaration = found_.back();
    if (holds(first, token, c_linkage) || (kernel && is_among(c_linkage, scopes_)))
      declaration.name = name;
    declaration.kernel = kernel;
    declaration.defines = at(end) == "{";
    declaration.has_register_limit =
        has_attribute(first, end, "launch_bounds") || has_attribute(first, end, "maxnreg");
    declaration.first_line = source_.tokens[first].line;
    declaration.last_line = source_.tokens[end].line;
  }

  [[nodiscard]] bool has_attribute(std::size_t from, std::size_t to, std::string_view name) const {
    while (from < to && (at(from) != "__attribute__" || at(from + 3) != name)) ++from;
    return from < to;
  }

  [[nodiscard]] std::size_t after_specifiers(std::size_t i) const {
    while (is_specifier(at(i)) && at(i + 1) == "(") i = after_group(i + 1);
    return i;
  }

  [[nodiscard]] std::size_t skip_to(std::size_t i,
                                    std::initializer_list<std::string_view> ends) const {
    while (!at(i).empty() && !one_of(at(i), ends)) {
      i = one_of(at(i), {"(", "[", "{"}) ? after_group(i) : i + 1;
    }
    return i;
  }

  [[nodiscard]] bool holds(std::size_t from, std::size_t to, std::string_view word) const {
    while (from < to && at(from) != word) ++from;
    return from < to;
  }

  void read_declarators(std::size_t statement, std::size_t attribute) {
    std::string name;
    std::size_t last = 0;
    for (std::size_t i = after_specifiers(attribute); !one_of(at(i), {"", ";", "}"});
         i = after_specifiers(i)) {
      if (at(i) == "operator") return;
      if (at(i) == "(" && at(i + 1) == "*") {  // as in `float (*table[4])(int)`
        i += 2;
        continue;
      }
      if (!is_identifier(at(i))) {
        i = one_of(at(i), {"(", "[", "{"}) ? after_group(i) : i + 1;
        continue;
      }
      const bool names_type = one_of(at(i), {"struct", "class", "union", "enum"}) ||
                              one_of(at(i - 1), {"struct", "class", "union", "enum"});
      i = after_specifiers(read_name(i, name, last));
      if (at(i) == "(" && at(i + 1) != "*") {
        // In a file as it was written, a macro with arguments can stand before the name.
        if (at(attribute) == "__global__" && is_identifier(at(after_specifiers(after_group(i)))) &&
            at(after_group(i)) != "noexcept" && at(after_group(i)) != "requires")
          continue;
        add_function(name, statement, last, skip_to(i, {";", "{", "}", "="}));
        return;
      }
      if (names_type || !one_of(at(i), {"[", "=", ",", ";", "{", ")"})) continue;
      const std::size_t end = skip_to(i, {",", ";", "}"});
      const bool only_declared =
          holds(statement, last, "extern") && !holds(i, end, "=") && !holds(i, end, "{");
      if (!only_declared) add(name, last, false);
      // A comma in an initialiser may belong to template arguments.
      if (holds(i, end, "<")) return;
      i = end;
    }
  }

  TokenisedSource source_;
  std::unordered_map<std::string_view, std::size_t> mentions_;
  Words scopes_;
  std::vector<Declaration> found_;
};

}  // namespace

bool is_specifier(std::string_view word) {
  return one_of(word, {"__attribute__", "alignas", "decltype", "__typeof__", "noexcept", "throw",
                       "requires", "__asm__", "asm"});
}

std::vector<Declaration> find_declarations(std::string_view text) {
  return DeclarationScanner(text).scan();
}

std::vector<NamedDeclaration> declarations_named(std::string_view text, std::string_view name) {
  return DeclarationScanner(text).scan_for(without_template_arguments(name));
}

const Declaration* only_declaration(const std::vector<Declaration>& declarations,
                                    std::string_view name, bool function) {
  const std::string wanted = without_template_arguments(name);
  const Declaration* only = nullptr;
  for (const Declaration& declaration : declarations) {
    if (!declaration.defines || declaration.function != function || declaration.name != wanted)
      continue;
    if (only != nullptr && only->at != declaration.at) {
      return nullptr;
    }
    only = &declaration;
  }
  return only;
}

std::optional<std::uint64_t> line_as_written(std::string_view text, std::string_view name) {
  const std::vector<Declaration> declarations = find_declarations(text);
  const Declaration* found = only_declaration(declarations, name, true);
  if (found == nullptr || !found->kernel) return std::nullopt;
  int conditions = 0;
  std::string head;
  const auto lines = split(text, '\n');
  for (std::size_t i = 0; i < std::min<std::size_t>(found->last_line, lines.size()); ++i) {
    std::string line(lines[i]);
    std::erase_if(line, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
    conditions +=
        static_cast<int>(line.starts_with("#if")) - static_cast<int>(line.starts_with("#endif"));
    if (i + 1 >= found->first_line) head += line;
  }
  if (conditions != 0 || contains(head, "template<>") ||
      contains(head, "template<") != name.ends_with('>'))
    return std::nullopt;
  return found->at.line;
}

}  // namespace cuda_budget
