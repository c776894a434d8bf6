// Host links that fail over CUDA. Any other undefined symbol is left to the linker's own words.
#include <algorithm>

#include "binary/device_file.hpp"
#include "binary/host/host_object.hpp"
#include "compiler/kernel_commands.hpp"
#include "compiler/side_commands.hpp"
#include "compiler/toolkit.hpp"
#include "diagnose/explainers.hpp"
#include "names/demangle.hpp"
#include "names/names.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view registration = "__cudaRegisterLinkedBinary";

/// Returns the inputs that export the symbol.
Words files_exporting(const Scene& scene, const std::string& symbol) {
  Words files;
  for (const Path& file : link_inputs(scene.command())) {
    for (const DeviceObject& object :
         is_toolkit_library(file) ? std::vector<DeviceObject>{} : open_unread_objects(file)) {
      if (contains(object.bytes, symbol) &&
          is_among(symbol, read_host_symbols(object.bytes).exported))
        files.push_back(to_text(name_of_object(object, scene.build().roots())));
    }
  }
  return files;
}

/// Device-links the inputs with the compiler of `piece`, and repeats the host link with the result.
bool links_after_device_link(Scene& scene, const Participant& piece) {
  if (!piece.compile || piece.compile->invocation.driver != Driver::nvcc ||
      piece.compile->invocation.barred || scene.command().barred)
    return false;
  Invocation link = piece.compile->invocation;
  link.flags = {"-Xcompiler=-fPIC"};
  LinkFiles files{link_inputs(scene.command()), {}};
  std::erase_if(files.paths, is_shared_library);
  const ProbeResult linked =
      scene.probes().run(link_probe(link, scene.arch_or({}), files, LinkProduct::object));
  const std::optional<std::string> object = linked.file(kernel_probe_output);
  if (!object) return false;
  write_atomically(linked.folder / "device_link.o", *object);
  return scene.probes()
      .run(host_link_probe(scene.command(), {linked.folder / "device_link.o"}))
      .run.exit.ok();
}

std::optional<Finding> missing_device_link(Scene& scene, const Words& symbols) {
  std::vector<const Participant*> pieces;
  Words names;
  std::string first_symbol;
  for (const Participant& piece : scene.inputs()) {
    const std::string id = piece.unit ? piece.unit->module_id : "";
    if (id.empty() || !is_among(std::string(registration) + id, symbols)) continue;
    if (pieces.empty()) first_symbol = std::string(registration) + id;
    pieces.push_back(&piece);
    names.push_back(described(piece));
  }
  if (pieces.empty()) return std::nullopt;
  const BuildTarget* own = scene.target();
  Finding finding =
      finding_at(scene.line_of(own),
                 "the host link takes relocatable device code that no device link has taken",
                 formatted("It comes with {}.", list_some(names, 4)));
  if (const Words makers = files_exporting(scene, first_symbol); !makers.empty()) {
    finding.headline = "the host link passes the result of a device link before it needs it";
    finding.notes.push_back({{},
                             formatted("{} is that result.\nName its archive after {} in the link.",
                                       makers[0], pieces[0]->file.filename().string())});
  } else if (own != nullptr && own->device_link) {
    finding.notes.push_back({{},
                             formatted("the device link of {} does not take {}.\nGive it to "
                                       "target_link_libraries() as a target, or by its full path.",
                                       own->name, pieces[0]->file.filename().string())});
  } else {
    finding.notes.push_back(
        {finding.at,
         own != nullptr
             ? formatted(
                   "{} has no device link. With the language CUDA enabled, this gives it one:\n{}",
                   own->name, property_line(*own, "CUDA_RESOLVE_DEVICE_SYMBOLS", "ON"))
             : "Run nvcc -dlink on the objects and archives, and link its output too."});
    if (links_after_device_link(scene, *pieces[0]))
      finding.notes.push_back(
          {{}, "tried: after a device link of its inputs, the host link succeeds."});
  }
  return finding;
}

struct Library {
  std::string_view prefix;  ///< A capital letter follows it in each of the library's functions.
  std::string_view name;
  std::string_view target;
};
constexpr auto libraries = std::to_array<Library>({{"__cuda", "cudart", "cudart_static"},
                                                   {"cuda", "cudart", "cudart_static"},
                                                   {"cublasLt", "cublasLt", "cublasLt"},
                                                   {"cublas", "cublas", "cublas"},
                                                   {"cufft", "cufft", "cufft"},
                                                   {"curand", "curand", "curand"},
                                                   {"cusolver", "cusolver", "cusolver"},
                                                   {"cusparse", "cusparse", "cusparse"},
                                                   {"nvrtc", "nvrtc", "nvrtc"},
                                                   {"cu", "cuda", "cuda_driver"}});

bool names_library(const Invocation& link, std::string_view name) {
  if (name == "cudart" && link.driver == Driver::nvcc) return true;
  return std::ranges::any_of(link.inputs, [&](const LinkArgument& input) {
    const Path* file = std::get_if<Path>(&input);
    const std::string own =
        file != nullptr ? file->filename().string() : "lib" + std::get<LibraryName>(input).name;
    return own.substr(0, own.find_first_of("._")) == formatted("lib{}", name);
  });
}

/// A user's own function may be named like a library's, so the toolkit's headers must have the
/// name.
bool is_in_toolkit_headers(Scene& scene, const std::string& symbol) {
  if (symbol.starts_with("__cuda")) return true;
  const Invocation* compile = nullptr;
  for (const Participant& each : scene.inputs()) {
    if (each.compile && !each.compile->invocation.barred) compile = &each.compile->invocation;
  }
  const auto ptxas = find_toolkit_program("ptxas", compile);
  const Path root = real_path(ptxas.value_or("/")).parent_path().parent_path();
  std::vector<Path> folders{root / "include"};
  for (const Path& target : list_folder(root / "targets")) folders.push_back(target / "include");
  const std::string plain = symbol.substr(0, symbol.find('_'));
  return std::ranges::any_of(folders, [&](const Path& folder) {
    return std::ranges::any_of(list_folder(folder), [&](const Path& file) {
      const std::string name = file.filename().string();
      return (name.starts_with("cu") || name.starts_with("nvrtc")) && is_file(file) &&
             contains(MappedFile(file).bytes(), plain);
    });
  });
}

Findings missing_libraries(Scene& scene, const Words& symbols) {
  Findings findings;
  std::set<std::string_view> seen;
  for (const std::string& symbol : symbols) {
    const auto* const library = std::ranges::find_if(libraries, [&](const Library& each) {
      const std::size_t end = each.prefix.size();
      return symbol.starts_with(each.prefix) && symbol.size() > end && symbol[end] >= 'A' &&
             symbol[end] <= 'Z';
    });
    if (library == libraries.end() || symbol.starts_with(registration) || contains(symbol, "(") ||
        !seen.insert(library->name).second || names_library(scene.command(), library->name) ||
        !is_in_toolkit_headers(scene, symbol))
      continue;
    const BuildTarget* own = scene.target();
    findings.push_back(finding_at(
        scene.line_of(own),
        formatted("the host link lacks lib{}, which has '{}'", library->name, symbol),
        own != nullptr
            ? formatted(
                  "find_package(CUDAToolkit REQUIRED)\ntarget_link_libraries({} PRIVATE CUDA::{})",
                  own->name, library->target)
            : formatted("Add -l{} to the link.", library->name)));
  }
  return findings;
}

/// Returns a symbol that the object keeps to itself, if the linker would print it as one of
/// `wanted`.
std::optional<std::string> hidden_kernel_in(const DeviceObject& object, const Words& wanted) {
  for (const DeviceCode& code : object.code) {
    for (const Image& image : read_images(code, {PtxUse::without_machine_code, false})) {
      for (const Function& kernel : image.functions) {
        if (!kernel.kernel || !kernel.defined || kernel.binding == Binding::local ||
            !(is_among(kernel.mangled, wanted) || is_among(demangle(kernel.mangled), wanted)))
          continue;
        const HostSymbols host = read_host_symbols(object.bytes);
        if (is_among(kernel.mangled, host.defined) && !is_among(kernel.mangled, host.exported))
          return kernel.mangled;
      }
    }
  }
  return std::nullopt;
}

Finding hidden_kernel(Scene& scene, const DeviceObject& object, const std::string& kernel) {
  const bool is_template = contains(readable(kernel).name, "<");
  Words flags;
  if (is_template) flags.emplace_back("-static-global-template-stub=false");
  if (object.host_linked) flags.emplace_back("-device-entity-has-hidden-visibility=false");
  std::string holder = to_text(name_of_object(object, scene.build().roots()));
  std::set<const BuildTarget*> targets{scene.target()};
  std::optional<Location> at;
  for (const BuildTarget& target : scene.build().targets()) {
    if (target.file && real_path(*target.file) == real_path(object.path)) targets.insert(&target);
  }
  for (const Participant& piece : scene.inputs()) {
    if (!piece.built_size_of(kernel, true)) continue;
    holder = described(piece);
    targets.insert(piece.target);
    for (const NamedDeclaration& each :
         scene.declarations_in(piece, scene.arch_or({}), readable(kernel).name)) {
      if (each.defines) at = each.at;
    }
  }
  Finding finding =
      finding_at(at, formatted("the host link cannot see the kernel {}", quoted_symbol(kernel)),
                 formatted("{} has it, but keeps its host stub private. From CUDA 13 on, that is "
                           "the default for {}.",
                           holder, is_template ? "templates" : "shared libraries"));
  std::string advice =
      "launch it from a function beside its definition, or compile both sides with";
  targets.erase(nullptr);
  for (const BuildTarget* target : targets)
    advice += formatted("\ntarget_compile_options({} PRIVATE \"$<$<COMPILE_LANGUAGE:CUDA>:{}>\")",
                        target->name, join(flags, ";"));
  finding.notes.push_back({{}, targets.empty() ? advice + "\n" + join(flags, " ") : advice});
  return finding;
}

Findings hidden_kernels(Scene& scene, const Words& symbols) {
  Findings findings;
  for (const Path& file : link_inputs(scene.command())) {
    // A library of the system or the toolkit can be very large, and holds none of the user's
    // kernels.
    const Roots& roots = scene.build().roots();
    if (is_toolkit_library(file) || (is_shared_library(file) && roots.stored(file).is_absolute()))
      continue;
    for (const DeviceObject& object : open_objects(file)) {
      const auto kernel =
          findings.size() < most_symbols ? hidden_kernel_in(object, symbols) : std::nullopt;
      if (kernel && (object.host_linked || contains(readable(*kernel).name, "<")))
        findings.push_back(hidden_kernel(scene, object, *kernel));
    }
  }
  return findings;
}

}  // namespace

Findings explain_undefined_on_host(Scene& scene, const Lines& lines) {
  Words symbols;
  for (const Sighted& line : lines) add_once(symbols, line.parts.at(0));
  Findings findings = missing_libraries(scene, symbols);
  if (auto finding = missing_device_link(scene, symbols)) findings.push_back(std::move(*finding));
  append(findings, hidden_kernels(scene, symbols));
  return findings;
}

Findings explain_linked_twice(Scene& scene, const Lines& lines) {
  const std::string& id = lines.front().parts.at(0);
  const Words results = files_exporting(scene, std::string(registration) + id);
  const auto piece = std::ranges::find_if(scene.inputs(), [&](const Participant& each) {
    return each.unit && each.unit->module_id == id;
  });
  if (results.size() < 2 || piece == scene.inputs().end()) return {};
  Finding finding = finding_at(
      scene.line_of(scene.target()), formatted("two device links have taken {}", described(*piece)),
      formatted("The host link takes both results: {}.", list_some(results, 2)));
  finding.notes.push_back({{},
                           "device-link it only once, in the program. In CMake, drop "
                           "CUDA_RESOLVE_DEVICE_SYMBOLS from the static libraries."});
  return {finding};
}

}  // namespace cuda_budget
