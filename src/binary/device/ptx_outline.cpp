#include "binary/device/ptx_outline.hpp"

#include <algorithm>
#include <array>

#include "binary/bytes.hpp"
#include "binary/device/ptx_lexer.hpp"
#include "names/names.hpp"
#include "names/short_names.hpp"
#include "os/files.hpp"
#include "support/limits.hpp"

namespace cuda_budget {
namespace {

/// The directive for each member of `LaunchAttributes`.
struct Directive {
  std::string_view name;
  std::optional<Size> LaunchAttributes::* value;
};
constexpr auto launch_directives = std::to_array<Directive>({
    {".maxntid", &LaunchAttributes::max_threads},
    {".minnctapersm", &LaunchAttributes::min_blocks},
    {".maxclusterrank", &LaunchAttributes::max_cluster_blocks},
    {".maxnreg", &LaunchAttributes::max_registers},
});

std::string_view text_between(std::string_view text, std::string_view from, std::string_view to) {
  return text.substr(offset_in(text, from), offset_in(text, to) - offset_in(text, from));
}

void read_definition(std::string_view text, PtxLexer& lexer, bool kernel, PtxOutline& outline) {
  if (lexer.take_if(".attribute") && lexer.take_if("(")) lexer.skip_group("(", ")");
  if (lexer.take_if("(")) lexer.skip_group("(", ")");  // This is the return value.
  PtxDefinition function{lexer.take(), kernel, {}, {}};
  if (lexer.take_if("(")) lexer.skip_group("(", ")");
  const std::string_view first_directive = lexer.peek();
  while (!lexer.done() && lexer.peek() != "{" && lexer.peek() != ";") {
    if (lexer.take() != ".pragma") continue;
    while (!lexer.done() && lexer.take() != ";") {
    }
  }
  const std::string_view brace = lexer.peek();
  if (!lexer.take_if("{")) return;
  lexer.skip_group("{", "}");
  function.directives = text_between(text, first_directive, brace);
  function.body = text_between(text, brace, lexer.peek());
  outline.functions.push_back(function);
}

/// Reads `{ label: .b8 95,90,0 ... }`.
void read_names(PtxLexer& lexer, PtxOutline& outline) {
  std::string* name = nullptr;
  while (!lexer.done() && !lexer.take_if("}")) {
    const std::string_view token = lexer.take();
    if (lexer.take_if(":")) {
      name = &outline.names[token];
    } else if (const auto byte = parse_number(token); byte && *byte != 0 && name != nullptr) {
      *name += static_cast<char>(*byte);
    }
  }
}

void read_constant_name(PtxLexer& lexer, PtxOutline& outline) {
  while (!lexer.done() && (lexer.peek().starts_with('.') || is_digit(lexer.peek().front()))) {
    lexer.take();
  }
  outline.constants.push_back(lexer.take());
}

/// Follows the `.loc` directives of one function. An inlined line names its call site by file,
/// line and column, and the latest `.loc` with those gives the rest of the chain.
class LineTracker {
 public:
  LineTracker(const PtxOutline& outline, PtxStatements& result)
      : outline_(&outline), result_(&result) {}

  /// Reads what follows `.loc`, and returns the place of its chain.
  std::size_t read(PtxLexer& lexer) {
    const Position position = read_position(lexer);
    std::string_view label;
    SourceChain chain;
    if (lexer.take_if(",") && lexer.take_if("function_name")) {
      label = lexer.take();
      if (lexer.take_if("+")) lexer.take();
      if (lexer.take_if(",") && lexer.take_if("inlined_at")) {
        const Position call = read_position(lexer);
        chain = latest_.contains(call) ? result_->chains[latest_[call]] : own_frame(call, {});
      }
    }
    const SourceChain own = own_frame(position, label);
    if (chain.size() < limits::inlining_depth) chain.insert(chain.begin(), own.begin(), own.end());
    result_->chains.push_back(std::move(chain));
    return latest_[position] = result_->chains.size() - 1;
  }

 private:
  using Position = std::array<std::string_view, 3>;

  static Position read_position(PtxLexer& lexer) {
    return {lexer.take(), lexer.take(), lexer.take()};
  }

  SourceChain own_frame(const Position& position, std::string_view label) {
    const auto file = outline_->files.find(position[0]);
    const auto line = static_cast<unsigned>(parse_number(position[1]).value_or(0));
    if (file == outline_->files.end() || line == 0) return {};
    const auto [name, is_new] = names_.try_emplace(label);
    if (is_new && outline_->names.contains(label)) {
      name->second = cut_to(readable(outline_->names.at(label)).name, 400);
    }
    return {{{file->second, line}, name->second}};
  }

  const PtxOutline* outline_;
  PtxStatements* result_;
  std::map<Position, std::size_t> latest_;
  std::map<std::string_view, std::string> names_;
};

}  // namespace

const PtxDefinition* PtxOutline::find(std::string_view mangled) const {
  auto found = std::ranges::find(functions, mangled, &PtxDefinition::mangled);
  if (found == functions.end()) {
    const ReadableName wanted = readable(mangled);
    found = std::ranges::find_if(functions, [&](const PtxDefinition& function) {
      const ReadableName name = readable(function.mangled);
      return name.name == wanted.name && name.signature == wanted.signature;
    });
  }
  return found == functions.end() ? nullptr : &*found;
}

PtxOutline outline_ptx(std::string_view text) {
  PtxOutline outline;
  for (PtxLexer lexer(text); !lexer.done();) {
    const std::string_view token = lexer.take();
    if (token == ".entry" || token == ".func") {
      read_definition(text, lexer, token == ".entry", outline);
    } else if (token == ".const") {
      read_constant_name(lexer, outline);
    } else if (token == ".file") {
      const std::string_view number = lexer.take();
      const std::string path =
          replace_all(between(lexer.take(), "\"", "\"").value_or(""), "\\\\", "\\");
      outline.files[number] = noted_path({}, path);
    } else if (token == ".debug_str" && lexer.take_if("{")) {
      read_names(lexer, outline);
    } else if (token == "{") {
      lexer.skip_group("{", "}");
    }
  }
  return outline;
}

PtxStatements statements_of(const PtxOutline& outline, const PtxDefinition& function) {
  PtxStatements result;
  LineTracker lines(outline, result);
  std::size_t chain = 0;
  for (PtxLexer lexer(function.body); !lexer.done();) {
    const std::string_view token = lexer.take();
    if (token == ".loc") {
      chain = lines.read(lexer);
    } else if (token == "@") {
      lexer.take_if("!");
      lexer.take();
    } else if (token != "{" && token != "}" && token != ";") {
      // One colon ends a label. Two are part of an opcode, as in `ld.shared::cta.f32`.
      if (lexer.take_if(":") && lexer.peek() != ":") continue;
      while (lexer.take_if(":")) {
        if (lexer.peek() != ":") lexer.take();
      }
      PtxStatement& statement = result.statements.emplace_back(PtxStatement{token, {}, chain});
      while (!lexer.done() && !lexer.take_if(";")) {
        if (!lexer.take_if(",")) statement.operands.push_back(lexer.take());
      }
    }
  }
  return result;
}

LaunchAttributes attributes_of(const PtxDefinition& kernel) {
  constexpr Size largest = Size{1} << 20U;
  LaunchAttributes attributes;
  for (PtxLexer lexer(kernel.directives); !lexer.done();) {
    const auto directive = std::ranges::find(launch_directives, lexer.take(), &Directive::name);
    if (directive == launch_directives.end()) continue;
    Size product = 1;
    for (bool more = true; more; more = lexer.take_if(",")) {
      product =
          std::min(product * std::min(parse_number(lexer.take()).value_or(1), largest), largest);
    }
    attributes.*directive->value = product;
  }
  return attributes;
}

std::string with_attributes(std::string_view text, const PtxDefinition& kernel,
                            const LaunchAttributes& attributes) {
  std::string edited(text.substr(0, offset_in(text, kernel.directives)));
  bool replaced = false;
  for (PtxLexer lexer(kernel.directives); !lexer.done();) {
    const std::string_view token = lexer.take();
    if (token.starts_with('.')) {
      replaced = std::ranges::count(launch_directives, token, &Directive::name) != 0;
    }
    if (!replaced) edited += formatted("{} ", token);
  }
  for (const Directive& directive : launch_directives) {
    if (const auto value = attributes.*directive.value) {
      edited += formatted("\n{} {}\n", directive.name, *value);
    }
  }
  return edited.append(text.substr(offset_in(text, kernel.body)));
}

}  // namespace cuda_budget
