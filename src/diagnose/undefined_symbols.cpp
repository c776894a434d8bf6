// Finds the line that needs a symbol, its definition, and why the device link has missed that.
#include <algorithm>

#include "binary/device/ptx.hpp"
#include "binary/device/ptx_outline.hpp"
#include "binary/host/host_object.hpp"
#include "compiler/kernel_commands.hpp"
#include "compiler/toolkit.hpp"
#include "diagnose/explainers.hpp"
#include "explain/where_tables.hpp"
#include "names/demangle.hpp"
#include "names/names.hpp"
#include "project/build_folder.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool defines_as_written(const Path& file, const std::string& name) {
  return is_file(file) &&
         std::ranges::any_of(declarations_named(read_file(file), name), &NamedDeclaration::defines);
}

bool has_host_symbol(const Path& file, const std::string& symbol) {
  return is_file(file) && is_among(symbol, read_host_symbols(MappedFile(file).bytes()).defined);
}

Compile as_relocatable(Compile compile) {
  compile.invocation.relocatable = true;
  return compile;
}

class UndefinedSymbol {
 public:
  UndefinedSymbol(Scene& scene, const Sighted& line)
      : scene_(&scene),
        symbol_(line.parts.at(0)),
        name_(readable(symbol_)),
        arch_(scene.arch_or(line.arch)),
        is_of_compile_(contains(line.line, "Unresolved extern")) {
    const std::string plain = without_template_arguments(name_.name);
    word_ = plain.substr(plain.rfind(':') + 1);
    if (word_.starts_with("operator")) word_ = "operator";
  }

  Finding explain() && {
    finding_.headline =
        formatted("device code uses {}, which {}", quoted_symbol(symbol_),
                  is_of_compile_ ? "its file does not define" : "the device link lacks");
    finding_.archs = {arch_.name()};
    find_use();
    if (symbol_.starts_with("__cudaCDP") || symbol_.starts_with("cudaLaunchDevice") ||
        symbol_.starts_with("cudaGetParameterBuffer")) {
      tell_of_device_runtime();
    } else if (!find_definition() && !find_in_shared_library() && !find_in_loose_file()) {
      tell_of_nothing();
    }
    return std::move(finding_);
  }

 private:
  void note(std::optional<Location> at, std::string text) {
    finding_.notes.push_back({std::move(at), std::move(text)});
  }

  /// Objects for LTO do not show what they need, so any file that has the name may be the one.
  void find_use() {
    constexpr std::size_t most_files = 6;
    std::multimap<int, const Participant*> ranked;
    for (const Participant& piece : scene_->inputs()) {
      const bool is_opaque = !piece.unit || piece.unit->holds(Code::lto);
      if (piece.built_size_of(symbol_, false)) ranked.emplace(0, &piece);
      if (is_opaque && piece.compile && is_file(piece.compile->source))
        ranked.emplace(contains(read_file(piece.compile->source), word_) ? 1 : 2, &piece);
    }
    std::size_t tried = 0;
    for (const auto& [rank, piece] : ranked) {
      if (++tried > most_files || find_use_in(*piece)) return;
      if (rank == 0 && user_ == nullptr) {
        user_ = piece;
        finding_.summary = formatted("{} uses it.", described(*piece));
      }
    }
  }

  bool find_use_in(const Participant& piece) {
    if (!piece.compile) return false;
    const PtxOutline outline = outline_ptx(scene_->ptx_of(*piece.compile, arch_));
    for (const PtxDefinition& function : outline.functions) {
      if (!contains(function.body, symbol_)) continue;
      const PtxStatements body = statements_of(outline, function);
      const auto use = std::ranges::find_if(body.statements, [&](const PtxStatement& each) {
        return is_among(symbol_, each.operands);
      });
      if (use == body.statements.end()) continue;
      const auto lines = scene_->own_lines(body.chains.at(use->chain), *piece.compile);
      user_ = &piece;
      finding_.summary = formatted("'{}' uses it, in {}.",
                                   shortened(readable(function.mangled).name), described(piece));
      if (lines.empty()) return true;
      finding_.at = lines.front();
      return true;
    }
    return false;
  }

  /// The likeliest file has the lowest rank.
  [[nodiscard]] std::optional<int> rank_as_definer(const Participant& piece) const {
    // nvcc leaves a stub of each device function, and a shadow of each variable, in the host code.
    if (piece.built_size_of(symbol_, true) ||
        (piece.compile && has_host_symbol(piece.compile->object, symbol_)))
      return 0;
    if (!piece.compile) return std::nullopt;
    if (defines_as_written(piece.compile->source, name_.name) ||
        (piece.unit && !piece.unit->images.empty() &&
         namesake_in(piece.unit->images.front()) != nullptr))
      return 1;
    // The text shows no operator, nor what a macro defines.
    return !piece.is_input && !is_file(piece.compile->object) ? std::optional(2) : std::nullopt;
  }

  [[nodiscard]] const Function* namesake_in(const Image& image) const {
    const auto found = std::ranges::find_if(image.functions, [&](const Function& each) {
      return each.defined && (word_ == "operator" || contains(each.mangled, word_)) &&
             readable(each.mangled).name == name_.name;
    });
    return found != image.functions.end() ? &*found : nullptr;
  }

  bool find_definition() {
    constexpr std::size_t most_files = 4;
    std::vector<Participant> pieces = scene_->inputs();
    append(pieces, scene_->others_naming(word_, symbol_));
    std::multimap<int, const Participant*> ranked;
    for (const Participant& piece : pieces) {
      if (const auto rank = rank_as_definer(piece))
        ranked.emplace((2 * *rank) + (scene_->is_linked(piece) ? 0 : 1), &piece);
    }
    std::vector<const Participant*> likeliest;
    for (const auto& [rank, piece] : ranked) likeliest.push_back(piece);
    likeliest.resize(std::min(likeliest.size(), most_files));
    if (user_ != nullptr) likeliest.push_back(user_);
    return std::ranges::any_of(likeliest,
                               [&](const Participant* each) { return tell_why_missed(*each); }) ||
           std::ranges::any_of(likeliest,
                               [&](const Participant* each) { return tell_of_near_miss(*each); });
  }

  /// Returns the PTX that the piece would bring to the link, were it relocatable and for this GPU.
  const std::string& ptx_for_link(const Participant& piece) {
    static const std::string none;
    return piece.compile ? scene_->ptx_of(as_relocatable(*piece.compile), arch_) : none;
  }

  std::optional<NamedDeclaration> definition_in(const Participant& piece) {
    const auto all = scene_->declarations_in(piece, arch_, name_.name);
    const auto found = std::ranges::find_if(all, &NamedDeclaration::defines);
    return found != all.end() ? std::optional(*found) : std::nullopt;
  }

  /// The piece has the very symbol, so something must keep its code from the link.
  bool tell_why_missed(const Participant& piece) {
    const std::string& ptx = ptx_for_link(piece);
    const bool has_it = ptx.empty() ? piece.built_size_of(symbol_, true).has_value()
                                    : size_in(read_ptx(ptx, true), symbol_, true).has_value();
    const std::vector<Note> reasons = has_it ? reasons_against(piece) : std::vector<Note>{};
    if (reasons.empty()) return false;
    note(line_of_definition(piece, ptx), formatted("it is defined in {}.", described(piece)));
    append(finding_.notes, reasons);
    const auto cubin = piece.compile && !is_of_compile_
                           ? scene_->assemble(as_relocatable(*piece.compile), arch_, ptx)
                           : std::nullopt;
    const auto bytes = cubin ? cubin->file(kernel_probe_output) : std::nullopt;
    const auto link = bytes ? scene_->link_with(arch_, {}, {*bytes}) : std::nullopt;
    if (link && contains(link->run.output, "Undefined reference") &&
        !contains(link->run.output, "'" + symbol_ + "'"))
      note({}, "tried: with that file's relocatable code, the device link finds it.");
    if (link && link->run.exit.ok())
      note({},
           formatted("tried: with that file's relocatable code, the device link for {} succeeds.",
                     arch_.name()));
    return true;
  }

  /// Overloads share a name, so only the PTX can tell which of several definitions it is.
  std::optional<Location> line_of_definition(const Participant& piece, const std::string& ptx) {
    const PtxOutline outline = outline_ptx(ptx);
    const PtxDefinition* function = outline.find(symbol_);
    const auto chains =
        function != nullptr ? statements_of(outline, *function).chains : std::vector<SourceChain>{};
    if (chains.size() > 1 && !chains[1].empty() && piece.compile)
      return scene_->own_lines(chains[1], *piece.compile).front();
    const auto definition = definition_in(piece);
    return definition ? std::optional(definition->at) : std::nullopt;
  }

  Note needs_rdc(const Participant& piece, const std::string& why) {
    return {scene_->line_of(piece.target),
            formatted("{} is compiled without -rdc, so {}.\n{}", piece.name, why,
                      piece.target != nullptr
                          ? property_line(*piece.target, "CUDA_SEPARABLE_COMPILATION", "ON")
                          : "Compile it with -dc, or with Clang's -fgpu-rdc.")};
  }

  std::vector<Note> reasons_against(const Participant& piece) {
    std::vector<Note> reasons;
    const BuildTarget* own = scene_->target();
    const BuildTarget* other = piece.target;
    const bool is_relocatable = piece.compile ? piece.compile->invocation.relocatable
                                              : piece.unit && piece.unit->images.at(0).relocatable;
    if (is_of_compile_ && user_ != nullptr)
      reasons.push_back(needs_rdc(*user_, "it can call no function of another file"));
    if (!is_relocatable && (reasons.empty() || other != own || own == nullptr))
      reasons.push_back(needs_rdc(piece, "its device code is of no use to other files"));
    if (other != own && other != nullptr && is_shared_library(piece.file)) {
      reasons.push_back(
          {scene_->line_of(other),
           formatted("{0} is a shared library, and no device link takes code from one.\n"
                     "Declare it add_library({0} STATIC ...).",
                     other->name)});
    }
    if (own != nullptr && other != nullptr && own->link && !scene_->is_linked(piece)) {
      const bool is_program = other->link && !is_shared_library(piece.file);
      reasons.push_back(
          {scene_->line_of(own),
           is_program
               ? formatted("{} is a program, which {} cannot link.\n{}", other->name, own->name,
                           source_line(piece.compile ? piece.compile->source : piece.file))
               : formatted("{0} does not link {1}.\ntarget_link_libraries({0} PRIVATE {1})",
                           own->name, other->name)});
    }
    if (piece.unit && is_relocatable) append(reasons, reasons_of_arch(piece, *piece.unit));
    return reasons;
  }

  std::vector<Note> reasons_of_arch(const Participant& piece, const Unit& unit) {
    const std::optional<Location> at = scene_->line_of(piece.target);
    if (unit.holds(Code::lto) && scene_->command().lto) return {};
    if (unit.holds(Code::lto) && !unit.holds(Code::machine) && !unit.holds(Code::ptx))
      return {
          {at,
           formatted("{} holds only code for LTO, and the link has no -dlto.\nLink with -dlto, or "
                     "compile without it.",
                     piece.name)}};
    if (image_for_link(unit, arch_) != nullptr) return {};
    return {
        {at,
         formatted("{} has code for {}, and none for {}.\n{}", piece.name, to_text(unit.carries),
                   arch_.name(),
                   piece.target != nullptr
                       ? formatted("set_property(TARGET {} APPEND PROPERTY CUDA_ARCHITECTURES {})",
                                   piece.target->name, cmake_name(arch_))
                       : "Compile it for that architecture too.")}};
  }

  [[nodiscard]] std::string source_line(const Path& source) const {
    const BuildTarget* own = scene_->target();
    const Location stored = scene_->build().roots().stored(source);
    if (own == nullptr) return "Compile that file with -dc, and add its object to the link.";
    const Path top = stored.generated ? "${CMAKE_BINARY_DIR}" : "${CMAKE_SOURCE_DIR}";
    return formatted("target_sources({} PRIVATE \"{}\")", own->name, (top / stored.file).string());
  }

  /// The piece defines something of this name, which is not the symbol.
  bool tell_of_near_miss(const Participant& piece) {
    const std::string& ptx = ptx_for_link(piece);
    if (!ptx.empty() && size_in(read_ptx(ptx, true), symbol_, true)) return false;
    if (!ptx.empty() && piece.built_size_of(symbol_, true) && !definition_in(piece)) {
      note({}, formatted("{} defines it for other architectures, but not for {}.\nLook for a "
                         "condition on __CUDA_ARCH__ around the definition.",
                         described(piece), arch_.name()));
      return true;
    }
    const bool is_host_file = piece.compile && !piece.compile->invocation.is_cuda() &&
                              !piece.compile->invocation.wrapper();
    if (ptx.empty() && !is_host_file) return false;
    const std::optional<NamedDeclaration> definition = definition_in(piece);
    std::string text = definition ? near_miss_text(piece, *definition, ptx) : "";
    if (text.empty() && is_host_file && piece.compile &&
        has_host_symbol(piece.compile->object, symbol_))
      text = near_miss_text(piece, {}, ptx);
    if (text.empty() && !ptx.empty()) text = other_signature_text(piece, read_ptx(ptx, true));
    if (!text.empty()) note(definition ? std::optional(definition->at) : std::nullopt, text);
    return !text.empty();
  }

  std::string near_miss_text(const Participant& piece, const NamedDeclaration& definition,
                             const std::string& ptx) {
    if (ptx.empty()) {
      return formatted(
          "it is defined in {}, which the host compiler builds, so there is no device code for "
          "it.\n{}",
          described(piece),
          piece.target != nullptr
              ? "Declare it __host__ __device__, and give that file the property LANGUAGE CUDA."
              : "Declare it __host__ __device__, and compile that file as CUDA.");
    }
    if (!definition.on_device)
      return formatted("this definition is for the host alone.\nDeclare it {}.",
                       definition.function ? "__host__ __device__" : "__device__");
    if (definition.is_template && contains(name_.name, "<")) {
      return formatted(
          "this template is never instantiated for these arguments.\nMove it to the header, "
          "or add this after it:\n{}",
          instantiation());
    }
    if (definition.is_static || definition.is_inline) {
      return formatted(
          "this definition is {0}, so other files cannot use it.\nRemove '{0}', or move it to the "
          "header.",
          definition.is_static ? "static" : "inline");
    }
    return {};
  }

  [[nodiscard]] std::string other_signature_text(const Participant& piece,
                                                 const Image& image) const {
    const Function* other = namesake_in(image);
    if (other == nullptr) return {};
    if (readable(other->mangled).signature.empty() || name_.signature.empty())
      return formatted("{} defines it, but only one of the two is extern \"C\".\nMake them agree.",
                       piece.name);
    return formatted(
        "the definition in {} has another signature: '{}'.\nMake the declaration and the "
        "definition agree.",
        piece.name, demangle(other->mangled));
  }

  /// A member of a class template is instantiated with its class.
  [[nodiscard]] std::string instantiation() const {
    return name_.name.ends_with('>')
               ? formatted("template __device__ {};", demangle(symbol_))
               : formatted("template class {};", name_.name.substr(0, name_.name.rfind(">::") + 1));
  }

  bool find_in_shared_library() {
    const BuildTarget* own = scene_->target();
    const Invocation& link = own != nullptr && own->link ? *own->link : scene_->command();
    const std::vector<Path> files = link_inputs(link);
    const auto library = std::ranges::find_if(files, [&](const Path& file) {
      return is_shared_library(file) && has_host_symbol(file, symbol_);
    });
    if (library == files.end()) return false;
    note({},
         formatted(
             "{} has a symbol of this name, but no device link takes code from a shared library.\n"
             "Link a static library that was compiled with -rdc.",
             library->filename().string()));
    return true;
  }

  /// Looks at the CUDA files of the source tree that no target compiles.
  bool find_in_loose_file() {
    constexpr std::size_t most_entries = 50'000;
    const Roots& roots = scene_->build().roots();
    if (scene_->target() == nullptr) return false;
    std::set<Path> compiled;
    for (const BuildTarget& target : scene_->build().targets()) {
      for (const Invocation& compile : target.compiles)
        compiled.insert(compile.sources.begin(), compile.sources.end());
    }
    std::vector<Path> loose;
    std::size_t entries = 0;
    walk_folder(roots.source, [&](const Path& path, bool is_a_folder) {
      if (!is_a_folder && path.extension() == ".cu" && !compiled.contains(path))
        loose.push_back(path);
      return ++entries < most_entries && !path.filename().string().starts_with('.') &&
             !is_build_folder(path);
    });
    for (const Path& file : loose) {
      for (const NamedDeclaration& each : declarations_named(read_file(file), name_.name)) {
        if (!each.defines) continue;
        note(Location{file, each.at.line},
             "it is defined here, and no target compiles this file.\n" + source_line(file));
        if (is_of_compile_ && user_ != nullptr)
          finding_.notes.push_back(needs_rdc(*user_, "it can call no function of another file"));
        return true;
      }
    }
    return false;
  }

  void tell_of_device_runtime() {
    if (is_of_compile_ && user_ != nullptr) {
      finding_.notes.push_back(needs_rdc(*user_, "it cannot call the device runtime"));
    } else {
      note(scene_->line_of(scene_->target()),
           "it belongs to the device runtime, which the link has not taken.\nLink libcudadevrt.a, "
           "and drop any --cudadevrt none.");
    }
  }

  void tell_of_nothing() {
    const auto all = user_ != nullptr ? scene_->declarations_in(*user_, arch_, name_.name)
                                      : std::vector<NamedDeclaration>{};
    if (!all.empty()) note(all.front().at, "it is declared here.");
    if (const std::optional<Obstacle> obstacle = scene_->obstacle()) {
      note({}, "the search for its definition is not complete, because " +
                   obstacle_text(*obstacle, Compiler::nvcc));
    } else if (scene_->target() != nullptr) {
      note({}, "no definition was found in the project's files, so the cause is not known.");
    } else if (is_of_compile_ && user_ != nullptr) {
      finding_.notes.push_back(needs_rdc(*user_, "it can call no function of another file"));
    } else {
      note({}, "no definition was found in the inputs of the link, so the cause is not known.");
    }
  }

  Scene* scene_;
  std::string symbol_;
  ReadableName name_;
  std::string word_;  ///< Every definition spells this part of the name.
  Arch arch_;
  bool is_of_compile_;
  const Participant* user_ = nullptr;
  Finding finding_;
};

}  // namespace

Findings explain_undefined(Scene& scene, const Lines& lines) {
  return for_each_symbol(scene, lines, [](Scene& own, const Sighted& line) {
    return UndefinedSymbol(own, line).explain();
  });
}

}  // namespace cuda_budget
