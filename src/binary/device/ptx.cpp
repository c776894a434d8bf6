#include "binary/device/ptx.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "binary/bytes.hpp"
#include "binary/device/ptx_lexer.hpp"
#include "os/path.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

/// `.b32` gives 4, and `.f16x2` too. Anything else gives 0.
Size bytes_of_type(std::string_view type) {
  const auto digits = type.find_first_of("0123456789");
  if (digits == std::string_view::npos) return 0;
  const auto letters = type.substr(0, digits);
  if (letters != ".b" && letters != ".u" && letters != ".s" && letters != ".f" &&
      letters != ".bf") {
    return 0;
  }
  const bool pair = type.ends_with("x2");
  const auto bits = parse_number(type.substr(digits, type.size() - digits - (pair ? 2 : 0)));
  return bits && *bits <= 128 ? *bits / 8 * (pair ? 2 : 1) : 0;
}

Size checked_product(Size a, Size b) {
  if (b != 0 && a > limits::declared_bytes / b) fail("damaged PTX: a size of {} x {}", a, b);
  return a * b;
}

struct PtxDeclaration {
  std::string_view name;
  Size element = 0;
  Size size = 0;
  Size align = 1;
};

class PtxReader {
 public:
  explicit PtxReader(std::string_view text) : lexer_(text) {}

  Image read(bool relocatable) && {
    image_.code = Code::ptx;
    image_.relocatable = relocatable;
    std::string_view linkage;
    while (!lexer_.done()) {
      const std::string_view token = lexer_.take();
      if (token == ".entry" || token == ".func") {
        read_function(token == ".entry", linkage);
      } else if (is_space(token)) {
        read_variables(token, linkage);
      } else if (token == ".target") {
        image_.arch = Arch::parse(lexer_.take()).value_or(Arch{});
      } else if (token == ".file") {
        const Size number = take_number();
        const std::string_view quoted = lexer_.take();
        if (quoted.size() > 2) files_[number] = noted_path({}, quoted.substr(1, quoted.size() - 2));
      } else if (token == "{") {
        lexer_.skip_group("{", "}");  // a debug section
      }
      linkage = token;
    }
    if (image_.arch.number == 0) fail("damaged PTX: it names no target");
    finish_functions();
    place_variables(image_);
    return std::move(image_);
  }

 private:
  struct Symbol {
    bool is_function;
    Index index;
  };
  struct FunctionFacts {
    std::string prototype;
    std::optional<std::pair<Size, Size>> first_location;
  };

  static bool is_space(std::string_view token) {
    return token == ".const" || token == ".global" || token == ".shared";
  }

  static Binding binding_of(std::string_view linkage) {
    if (linkage == ".weak" || linkage == ".common") return Binding::weak;
    return linkage == ".visible" || linkage == ".extern" ? Binding::global : Binding::local;
  }

  Size take_number() { return plausible_size(parse_number(lexer_.take()).value_or(0)); }

  std::string_view take_name() {
    const std::string_view name = lexer_.take();
    if (name.size() > limits::name_bytes) {
      fail("a name is longer than the limit of {} bytes", limits::name_bytes);
    }
    return name;
  }

  void read_declarator(PtxDeclaration& declaration) {
    declaration.name = take_name();
    declaration.size = declaration.element;
    while (lexer_.take_if("[")) {
      declaration.size =
          checked_product(declaration.size, lexer_.peek() == "]" ? 0 : take_number());
      lexer_.take_if("]");
    }
  }

  PtxDeclaration read_declaration() {
    PtxDeclaration declaration;
    Size lanes = 1;
    bool pointee = false;  // An alignment after `.ptr` is that of the memory pointed at.
    while (lexer_.peek().starts_with('.')) {
      const std::string_view token = lexer_.take();
      if (token.ends_with(".align")) {
        const Size align = take_number();
        if (!pointee && token == ".align") declaration.align = std::max<Size>(align, 1);
      }
      if (token == ".attribute" && lexer_.take_if("(")) lexer_.skip_group("(", ")");
      if (token == ".v2" || token == ".v4") lanes = token == ".v2" ? 2 : 4;
      if (token.starts_with(".ptr")) pointee = true;
      if (const Size bytes = bytes_of_type(token); bytes != 0) declaration.element = bytes * lanes;
    }
    declaration.align = std::max(declaration.align, declaration.element);
    read_declarator(declaration);
    return declaration;
  }

  void read_variables(std::string_view space, std::string_view linkage) {
    PtxDeclaration declaration = read_declaration();
    add_variable(declaration, space, linkage);
    while (lexer_.take_if(",")) {
      read_declarator(declaration);
      add_variable(declaration, space, linkage);
    }
  }

  void add_variable(const PtxDeclaration& declaration, std::string_view space,
                    std::string_view linkage) {
    Variable variable;
    variable.mangled = declaration.name;
    variable.binding = binding_of(linkage);
    variable.defined = linkage != ".extern";
    variable.size = declaration.size;
    variable.align = declaration.align;
    const bool initialised = lexer_.take_if("=");
    if (initialised) {
      std::string text;
      const Size elements = read_initialiser(contains(declaration.name, "_ZTV"), text);
      if (variable.size == 0) variable.size = checked_product(elements, declaration.element);
      if (declaration.element == 1 && text.size() + 1 == variable.size)
        variable.folder_bytes = bytes_of_folders_in(text + '\0');
    }
    if (declaration.element == 0) return;  // a texture or surface reference
    variable.space = initialised ? Space::initialised : Space::zeroed;
    if (space != ".global") variable.space = space == ".const" ? Space::constant : Space::shared;

    const auto known = symbols_.find(declaration.name);
    if (known != symbols_.end() && !known->second.is_function &&
        !image_.variables[known->second.index].defined) {
      variable.held_by_data = image_.variables[known->second.index].held_by_data;
      image_.variables[known->second.index] = std::move(variable);
    } else {
      symbols_[declaration.name] = {false, static_cast<Index>(image_.variables.size())};
      image_.variables.push_back(std::move(variable));
    }
  }

  /// Returns the number of elements. If they start as a C string does, `text` gets that string.
  Size read_initialiser(bool vtable, std::string& text) {
    Size elements = 1;
    for (int depth = 0; !lexer_.done() && lexer_.peek() != ";";) {
      if (depth == 0 && lexer_.peek() == ",") break;
      const std::string_view token = lexer_.take();
      if (token == "{") ++depth;
      if (token == "}") --depth;
      if (token == ",") ++elements;
      if (text.size() + 1 == elements) {
        if (const Size letter = parse_number(token).value_or(0); letter > 0 && letter <= 0xff)
          text += static_cast<char>(letter);
      }
      const Symbol* symbol = find(token);
      if (symbol == nullptr) continue;
      if (symbol->is_function) {
        image_.functions[symbol->index].prototype.emplace();
        image_.functions[symbol->index].in_vtable |= vtable;
      } else {
        image_.variables[symbol->index].held_by_data = true;
      }
    }
    return elements;
  }

  [[nodiscard]] const Symbol* find(std::string_view token) const {
    const bool may_be_name = !token.empty() && is_name_char(token.front()) &&
                             !is_digit(token.front()) && !token.starts_with("$L__");
    if (!may_be_name) return nullptr;
    const auto found = symbols_.find(token);
    return found == symbols_.end() ? nullptr : &found->second;
  }

  std::vector<Argument> read_parameters() {
    std::vector<Argument> arguments;
    if (!lexer_.take_if("(")) return arguments;
    for (Size end = 0; !lexer_.done() && !lexer_.take_if(")"); lexer_.take_if(",")) {
      const PtxDeclaration parameter = read_declaration();
      arguments.push_back({round_up(end, parameter.align), parameter.size});
      end = plausible_size(arguments.back().offset + parameter.size);
    }
    return arguments;
  }

  /// A pointer can reach the functions whose results and parameters have the same sizes.
  static std::string prototype_of(const std::vector<Argument>& results,
                                  const std::vector<Argument>& parameters) {
    std::string text;
    for (const auto* list : {&results, &parameters}) {
      for (const Argument& argument : *list) text += formatted("{},", argument.size);
      text += ';';
    }
    return text;
  }

  Size read_block_size() {
    Size threads = take_number();
    while (lexer_.take_if(",")) threads = checked_product(threads, take_number());
    return std::max<Size>(threads, 1);
  }

  std::array<Size, 3> read_extents() {
    std::array<Size, 3> extents{take_number(), 1, 1};
    for (std::size_t i = 1; i < extents.size() && lexer_.take_if(","); ++i)
      extents.at(i) = take_number();
    return extents;
  }

  void read_function(bool kernel, std::string_view linkage) {
    if (lexer_.take_if(".attribute") && lexer_.take_if("(")) lexer_.skip_group("(", ")");
    const auto results = read_parameters();
    const std::string_view name = take_name();
    auto parameters = read_parameters();
    Symbol& symbol = symbols_.try_emplace(name, Symbol{false, 0}).first->second;
    if (!symbol.is_function) {
      symbol = {true, static_cast<Index>(image_.functions.size())};
      image_.functions.emplace_back().defined = false;
      facts_.emplace_back();
    }
    const Index index = symbol.index;
    Function& function = image_.functions[index];
    function.mangled = name;
    function.kernel = kernel;
    function.binding = binding_of(linkage);
    facts_[index].prototype = prototype_of(results, parameters);
    if (kernel && !parameters.empty()) {
      function.params = parameters.back().offset + parameters.back().size;
      function.arguments = std::move(parameters);
    }
    while (!lexer_.done() && !lexer_.take_if(";")) {
      const std::string_view token = lexer_.take();
      if (token == ".maxntid") function.launch_bound = read_block_size();
      if (token == ".reqntid") function.required_threads = read_block_size();
      if (token == ".reqnctapercluster") function.cluster = read_extents();
      if (token == ".maxnreg") function.register_cap = take_number();
      if (token == ".pragma") {
        lexer_.take();
        lexer_.take_if(";");
      }
      if (token == "{") {
        function.defined = true;
        read_body(function, facts_[index]);
        return;
      }
    }
  }

  void read_body(Function& function, FunctionFacts& facts) {
    for (std::size_t depth = 1; depth > 0 && !lexer_.done();) {
      const std::string_view token = lexer_.peek();
      const char first = token.front();
      if (first == '.') {
        read_body_directive(lexer_.take(), function, facts);
      } else if (first == 'c' && (token == "call" || token.starts_with("call."))) {
        read_call(function);
      } else if (first == '}') {
        --depth;
        lexer_.take();
      } else {
        if (first == '{') ++depth;
        read_word(token, function);
        lexer_.skip_plain_instructions();
      }
    }
  }

  void read_call(Function& caller) {
    lexer_.take();
    if (lexer_.take_if("(")) lexer_.skip_group("(", ")");
    lexer_.take_if(",");
    const Symbol* callee = find(lexer_.take());
    if (callee != nullptr && callee->is_function) caller.calls.push_back(callee->index);
  }

  /// Nearly every operation has a dot in its name, and no symbol does.
  void read_word(std::string_view word, Function& function) {
    if (word.find('.') != std::string_view::npos) {
      function.uses_alloca |= word.starts_with("alloca.");
      function.sets_registers |= word.starts_with("setmaxnreg.");
    } else if (const Symbol* symbol = find(word)) {
      add_reference(*symbol, function);
    }
  }

  void add_reference(const Symbol& symbol, Function& from) {
    if (!symbol.is_function) {
      if (from.variables.empty() || from.variables.back() != symbol.index) {
        from.variables.push_back(symbol.index);
      }
    } else if (!image_.functions[symbol.index].kernel) {
      image_.functions[symbol.index].prototype.emplace();
    }
  }

  void read_body_directive(std::string_view token, Function& function, FunctionFacts& facts) {
    if (is_space(token)) {
      read_variables(token, {});
    } else if (token == ".callprototype") {
      const auto results = read_parameters();
      lexer_.take_if("_");
      function.indirect_calls.push_back(prototype_of(results, read_parameters()));
    } else if (token == ".loc") {
      const Size file = take_number();
      const Size line = take_number();
      if (!facts.first_location) facts.first_location.emplace(file, line);
    }
  }

  void finish_functions() {
    for (std::size_t i = 0; i < image_.functions.size(); ++i) {
      Function& function = image_.functions[i];
      if (function.prototype) function.prototype = facts_[i].prototype;
      const auto& location = facts_[i].first_location;
      if (location && location->second != 0 && files_.contains(location->first)) {
        function.declared_at = Location{files_[location->first], location->second};
      }
    }
  }

  PtxLexer lexer_;
  Image image_;
  std::vector<FunctionFacts> facts_;
  std::unordered_map<std::string_view, Symbol> symbols_;
  std::map<Size, std::string> files_;
};

}  // namespace

bool is_ptx(std::string_view text) { return PtxLexer(text.substr(0, 65536)).peek() == ".version"; }

Image read_ptx(std::string_view text, bool relocatable) {
  Image image = PtxReader(text).read(relocatable);
  image.toolkit = Version::parse(between(text.substr(0, 512), "release ", ",").value_or(""));
  return image;
}

}  // namespace cuda_budget
