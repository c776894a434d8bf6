#include "diagnose/scene.hpp"

#include <algorithm>

#include "compiler/kernel_commands.hpp"
#include "compiler/toolkit.hpp"
#include "measure/loader.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

Path output_of(const Invocation& command) {
  return command.phase == Phase::compile ? command.objects().at(0) : command.linked_file();
}

bool makes(const BuildTarget& target, const Path& file) {
  return is_among(file, target.objects) || (target.link && target.link->linked_file() == file) ||
         (target.device_link && target.device_link->linked_file() == file);
}

bool takes(const BuildTarget& target, const Path& file) {
  return std::ranges::any_of(std::array{&target.link, &target.device_link}, [&](const auto* link) {
    return *link && std::ranges::any_of((*link)->input_files(), [&](const Path& input) {
      return input == file || (is_shared_library(file) && real_path(input) == real_path(file));
    });
  });
}

bool holds_text(const Path& file, std::string_view text) {
  return is_file(file) && contains(MappedFile(file).bytes(), text);
}

/// A link that stands for the hidden part of Clang's has no output, so its inputs must tell.
const BuildTarget* target_of(const Invocation& command, const std::vector<BuildTarget>& targets) {
  auto found = std::ranges::find_if(
      targets, [output = output_of(command)](const auto& each) { return makes(each, output); });
  if (const std::vector<Path> files = command.input_files();
      found == targets.end() && !files.empty())
    found = std::ranges::find_if(targets, [&](const auto& each) { return takes(each, files[0]); });
  return found != targets.end() ? &*found : nullptr;
}

}  // namespace

std::optional<Size> size_in(const Image& image, const std::string& symbol, bool defined) {
  const auto is_it = [&](const auto& entity) {
    return entity.mangled == symbol && entity.defined == defined &&
           entity.binding != Binding::local;
  };
  const auto variable = std::ranges::find_if(image.variables, is_it);
  if (variable != image.variables.end()) return variable->size;
  return std::ranges::any_of(image.functions, is_it) ? std::optional<Size>(0) : std::nullopt;
}

std::optional<Size> Participant::built_size_of(const std::string& symbol, bool defined) const {
  for (std::size_t i = 0; unit && i < unit->images.size(); ++i) {
    if (const auto size = size_in(unit->images[i], symbol, defined)) return size;
  }
  return std::nullopt;
}

Scene::Scene(const Failure& failure, ProbeRunner& probes)
    : failure_(&failure),
      probes_(&probes),
      target_(target_of(failure.command, failure.build->targets())) {}

const BuildTarget* Scene::target_named(const std::optional<std::string>& name) const {
  for (const BuildTarget& each : build().targets()) {
    if (each.name == name && (target_ == nullptr || each.config == target_->config)) return &each;
  }
  return nullptr;
}

Participant Scene::piece_of(const Invocation& compile, const Path& source,
                            const BuildTarget* target) const {
  Compile one{compile, source, compile.object_for(source)};
  one.invocation.phase = Phase::compile;
  one.invocation.sources = {source};
  one.invocation.relocatable |= compile.lto;
  Participant piece{to_text(build().roots().stored(source)), target, one};
  piece.file = target != nullptr && target->file && target != target_ ? *target->file : one.object;
  return piece;
}

void Scene::add_built_inputs(std::vector<Participant>& all) const {
  for (const DeviceObject& object : open_link_inputs(command()).objects) {
    if (is_toolkit_library(object.path) || object.from_device_link) continue;
    for (const DeviceCode& code : object.code) {
      LoadedUnit loaded = load_unit(build(), object, code, {PtxUse::without_machine_code, false});
      const Origin& origin = loaded.unit.origin;
      const auto& compiles = loaded.provenance.compiles;
      Participant piece{compiles.empty() ? to_text(origin.object) : to_text(origin.source),
                        target_named(origin.library)};
      if (!compiles.empty()) piece.compile = compiles.begin()->second;
      if (piece.compile) piece.compile->invocation.relocatable |= code.relocatable;
      piece.unit = std::move(loaded.unit);
      piece.file = object.path;
      all.push_back(std::move(piece));
    }
  }
}

const std::vector<Participant>& Scene::inputs() {
  if (inputs_) return *inputs_;
  std::vector<Participant>& all = inputs_.emplace();
  for (const Path& source : command().sources) all.push_back(piece_of(command(), source, target_));
  if (command().phase != Phase::compile) add_built_inputs(all);
  for (Participant& piece : all) piece.is_input = true;
  return all;
}

Arch Scene::arch_or(const std::optional<Arch>& named) {
  if (named) return *named;
  if (!command().targets.empty()) return command().targets.front().real;
  for (const Participant& piece :
       command().sources.empty() ? inputs() : std::vector<Participant>{}) {
    if (piece.unit && !piece.unit->carries.empty()) return piece.unit->carries.front().arch;
  }
  if (!command().ptx_only.empty()) return command().ptx_only.front();
  return {toolkit_before(toolkit_version(command()), {13, 0}) ? 52U : 75U};
}

std::vector<Participant> Scene::others_naming(const std::string& word, const std::string& symbol) {
  std::set<Path> seen;
  for (const Participant& piece : inputs()) {
    if (piece.compile) seen.insert(piece.compile->object);
  }
  std::vector<Participant> pieces;
  for (const BuildTarget& target : build().targets()) {
    if (target_ != nullptr && target.config != target_->config) continue;
    for (const Invocation& compile : target.compiles) {
      for (const Path& source : compile.sources) {
        const Path object = compile.object_for(source);
        if (seen.insert(object).second && (holds_text(source, word) || holds_text(object, symbol)))
          pieces.push_back(piece_of(compile, source, &target));
      }
    }
  }
  return pieces;
}

bool Scene::is_linked(const Participant& piece) const {
  if (piece.is_input || target_ == nullptr || piece.target == target_) return true;
  return takes(*target_, piece.file) || (piece.compile && takes(*target_, piece.compile->object));
}

bool Scene::may_run(const Invocation& command) {
  if (command.barred) obstacle_ = command.barred;
  return command.is_cuda() && !command.barred;
}

std::optional<ProbeResult> Scene::run(const std::optional<Probe>& probe) {
  if (!probe) return std::nullopt;
  ProbeResult result = probes_->run(*probe);
  if (!result.run.out_of_time) return result;
  obstacle_ = Obstacle::out_of_time;
  return std::nullopt;
}

const std::string& Scene::preprocessed(const Compile& compile, const Arch& arch) {
  const auto [text, is_new] =
      texts_.try_emplace({compile.source, compile.object, arch, compile.invocation.relocatable,
                          DeviceProduct::preprocessed});
  if (!is_new || !may_run(compile.invocation)) return text->second;
  if (const auto result = run(preprocessing_probe(compile, arch)))
    text->second = result->file(kernel_probe_output).value_or("");
  return text->second;
}

const std::string& Scene::ptx_of(const Compile& compile, const Arch& arch) {
  const auto [text, is_new] = texts_.try_emplace(
      {compile.source, compile.object, arch, compile.invocation.relocatable, DeviceProduct::ptx});
  if (!is_new || preprocessed(compile, arch).empty()) return text->second;
  const TextPass pass{arch, DeviceProduct::preprocessed, DeviceProduct::ptx, true};
  const auto result =
      run(text_probe(*probes_, compile.invocation, pass, preprocessed(compile, arch)));
  // nvcc has ptxas look over the PTX once that is written, and may fail with the text complete.
  if (result && is_file(result->folder / kernel_probe_output))
    text->second = read_file(result->folder / kernel_probe_output);
  return text->second;
}

std::vector<NamedDeclaration> Scene::declarations_in(const Participant& piece, const Arch& arch,
                                                     const std::string& name) {
  if (!piece.compile || !is_file(piece.compile->source)) return {};
  const std::string& whole = preprocessed(*piece.compile, arch);
  std::vector<NamedDeclaration> found =
      declarations_named(whole.empty() ? read_file(piece.compile->source) : whole, name);
  for (NamedDeclaration& each : found) {
    each.at.file = whole.empty() ? piece.compile->source
                                 : resolve(each.at.file, piece.compile->invocation.command.folder);
  }
  return found;
}

std::optional<ProbeResult> Scene::assemble(const Compile& compile, const Arch& arch,
                                           std::string ptx) {
  if (ptx.empty() || !may_run(compile.invocation)) return std::nullopt;
  return run(text_probe(*probes_, compile.invocation, {arch, DeviceProduct::ptx}, std::move(ptx)));
}

std::optional<ProbeResult> Scene::link_with(const Arch& arch,
                                            const std::map<Path, Replacement>& changed,
                                            const Words& cubins) {
  if (!command().sources.empty() || !may_run(command())) return std::nullopt;
  LinkFiles files = inputs_with(command(), changed);
  for (const std::string& cubin : cubins) files.bring(".cubin", cubin);
  return run(link_probe(command(), arch, std::move(files), LinkProduct::trial));
}

std::vector<Location> Scene::own_lines(const SourceChain& chain, const Compile& compile) const {
  const OwnerOf owner_of = owners_for(build().roots(), &compile);
  std::vector<Location> all;
  std::vector<Location> own;
  for (const SourceFrame& frame : chain) {
    all.push_back({resolve(frame.at.file, compile.invocation.command.folder), frame.at.line});
    if (owner_of(all.back().file) != Owner::toolkit) own.push_back(all.back());
  }
  return own.empty() ? all : own;
}

std::optional<Location> Scene::line_of(const BuildTarget* target) const {
  if (target == nullptr || target->objects.empty()) return std::nullopt;
  // A target's objects lie below the build folder's twin of the folder that declares it.
  const std::string object =
      target->objects.front().lexically_relative(build().roots().build).string();
  const Path lists =
      build().roots().source / object.substr(0, object.rfind("CMakeFiles/")) / "CMakeLists.txt";
  const std::string text = is_file(lists) ? read_file(lists) : "";
  std::uint64_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const std::string call = lower(trim(line));
    if (!call.starts_with("add_library") && !call.starts_with("add_executable")) continue;
    const std::string_view arguments = trim(line.substr(line.find('(') + 1));
    if (arguments.substr(0, arguments.find_first_of(" \t)")) == target->name)
      return Location{lists, number};
  }
  return std::nullopt;
}

}  // namespace cuda_budget
