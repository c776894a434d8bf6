#include "probe/line_finder.hpp"

#include <algorithm>

#include "binary/device/function_code.hpp"
#include "binary/device/ptx_bodies.hpp"
#include "compiler/disassembly.hpp"
#include "compiler/toolkit.hpp"
#include "experiment/compile_jobs.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

bool has_line_table(std::string_view cubin, const std::string& mangled) {
  const ElfFile elf(cubin);
  const auto function = find_function(elf, mangled);
  return function && !read_line_table(elf, *function).empty();
}

/// Before CUDA 12.9 ptxas marks no spills. But a kernel with no local variables touches its stack
/// for no other reason.
void mark_spills_by_elimination(MachineCode& code, const std::vector<PtxBody>& bodies) {
  if (bodies.empty() || !bodies.front().kernel ||
      std::ranges::any_of(code.instructions, &Instruction::spill) ||
      std::ranges::any_of(bodies, [](const PtxBody& body) { return body.frame > 0; })) {
    return;
  }
  for (Instruction& instruction : code.instructions) {
    instruction.spill = instruction.operation() == "STL" || instruction.operation() == "LDL";
  }
}

void set_ptx(LinedFunction& function, std::shared_ptr<const LinedPtx> ptx) {
  function.ptx = std::move(ptx);
  const PtxDefinition* definition =
      function.ptx != nullptr ? function.ptx->outline.find(function.id.mangled) : nullptr;
  if (definition != nullptr) function.bodies = read_bodies(function.ptx->outline, *definition);
}

}  // namespace

bool LineFinder::has_seen(const Module& module, const UnitKey& unit) const {
  const auto next = functions_.lower_bound({module.id, unit, ""});
  return next != functions_.end() && next->second.id.module == &module &&
         next->second.id.unit == unit;
}

ProbeResult LineFinder::run(const Probe& probe) {
  ProbeResult result = probes_->run(probe);
  ran_out_of_time_ |= result.run.out_of_time;
  return result;
}

std::optional<std::string> LineFinder::run_pass(const Invocation& command, const TextPass& pass,
                                                std::string text) {
  const auto probe =
      text_probe(*probes_, variant_ != nullptr ? with_flags(command, variant_->flags) : command,
                 pass, std::move(text));
  return probe ? run(*probe).file(kernel_probe_output) : std::nullopt;
}

std::optional<std::string> LineFinder::preprocessed(const Compile& compile, const Arch& arch) {
  if (variant_ == nullptr) return run(preprocessing_probe(compile, arch)).file(kernel_probe_output);
  const Compiled text =
      compile_all({{&compile, variant_, arch, JobProduct::preprocessed}}, *probes_).front();
  return text.status.ok() ? std::optional(read_file(text.file)) : std::nullopt;
}

LinedFunction& LineFinder::find(const FunctionId& function) {
  const auto [known, is_new] =
      functions_.try_emplace({function.module->id, function.unit, function.mangled});
  if (!is_new) return known->second;
  known->second.id = function;
  try {
    fill(known->second);
  } catch (const Error& error) {
    trace("{} gets no source lines: {}", function.mangled, error.what());
    known->second.obstacle = Obstacle::tool_failed;
  }
  return known->second;
}

void LineFinder::fill(LinedFunction& function) {
  const FunctionId& id = function.id;
  const bool by_link = is_made_by_link(*measured_, id);
  const Compile* compile = by_link ? nullptr : compile_of(id.unit);
  if (by_link) function.command = device_link_of(*measured_, *id.module);
  if (compile != nullptr) function.command = &compile->invocation;

  if (variant_ != nullptr && by_link) return;
  const auto built = variant_ == nullptr ? find_built_code(*measured_, id) : std::nullopt;
  function.debug =
      built ? ElfFile(built->cubin).find(".debug_info") != nullptr
            : function.command != nullptr && optimising_change(*function.command, id.module->arch);
  if (built && has_line_table(built->cubin, id.mangled)) {
    function.cubin = built->cubin;
    if (built->ptx) set_ptx(function, std::make_shared<const LinedPtx>(*built->ptx));
  } else if (const Rebuilt* rebuilt = build_again(function, false)) {
    prove(function, *rebuilt, built);
    if (!function.cubin.empty()) set_ptx(function, rebuilt->ptx);
  } else {
    function.obstacle = why_not_rebuilt(function);
  }
}

LinedFunction& LineFinder::with_ptx(LinedFunction& function) {
  if (function.ptx != nullptr || function.cubin.empty()) return function;
  if (const Rebuilt* rebuilt = build_again(function, true)) set_ptx(function, rebuilt->ptx);
  return function;
}

Obstacle LineFinder::why_no_ptx(const LinedFunction& function) const {
  if (function.cubin.empty() && function.obstacle) return *function.obstacle;
  return function.command == nullptr ? why_not_rebuilt(function) : failure();
}

Obstacle LineFinder::why_not_rebuilt(const LinedFunction& function) const {
  const FunctionId& id = function.id;
  return why_no_command(*measured_, *id.module,
                        is_made_by_link(*measured_, id) ? nullptr : &id.unit);
}

const LineFinder::Rebuilt* LineFinder::build_again(const LinedFunction& function, bool has_lines) {
  if (function.command == nullptr) return nullptr;
  if (!is_made_by_link(*measured_, function.id))
    return &compile_again(function.id, *compile_of(function.id.unit));
  return &link_again(function.id, *function.command, has_lines);
}

const LineFinder::Rebuilt& LineFinder::compile_again(const FunctionId& function,
                                                     const Compile& compile) {
  const auto [known, is_new] = rebuilt_.try_emplace({function.module->id, function.unit});
  if (!is_new) return known->second;
  const Arch& arch = function.module->arch;
  auto source = preprocessed(compile, arch);
  if (!source) return known->second;
  const TextPass pass{arch, DeviceProduct::preprocessed, DeviceProduct::ptx, true};
  auto ptx = run_pass(compile.invocation, pass, std::move(*source));
  if (ptx) known->second.ptx = std::make_shared<const LinedPtx>(std::move(*ptx));
  return known->second;
}

const LineFinder::Rebuilt& LineFinder::link_again(const FunctionId& function,
                                                  const Invocation& link, bool has_lines) {
  // Code from a file that is not compiled again gets the line of the call that inlines it. So a
  // large link needs only the function's own file.
  constexpr std::size_t most_files = 8;
  const Module& module = *function.module;
  const bool all_files = module.units.size() <= most_files;
  const auto [known, is_new] =
      rebuilt_.try_emplace({module.id, all_files ? UnitKey{} : function.unit});
  if (!is_new) return known->second;

  std::vector<const Compile*> compiles;
  std::vector<Probe> batch;
  for (const UnitFigures& unit : module.units) {
    const Compile* compile = compile_of(unit.origin.unit());
    if (has_lines || compile == nullptr || !compile->invocation.lto ||
        !(all_files || unit.origin.unit() == function.unit))
      continue;
    compiles.push_back(compile);
    Words options = compile->invocation.arch_flags;
    append(options, {"-dc", "-lineinfo", "-w"});
    batch.push_back(object_probe("an LTO object with source lines", *compile, options));
  }
  std::map<Path, Replacement> objects;
  std::vector<ProbeResult> results = probes_->run_all(batch);
  for (std::size_t i = 0; i < results.size(); ++i) {
    ran_out_of_time_ |= results[i].run.out_of_time;
    if (auto object = results[i].file(kernel_probe_output))
      objects[compiles[i]->object] = {".o", std::move(*object)};
  }

  const LinkFiles inputs = inputs_with(link, objects);
  batch = {link_probe(link, module.arch, inputs, LinkProduct::ptx)};
  if (!has_lines) batch.push_back(link_probe(link, module.arch, inputs, LinkProduct::cubin));
  results = probes_->run_all(batch);
  for (const ProbeResult& result : results) ran_out_of_time_ |= result.run.out_of_time;
  if (auto ptx = results.front().file(kernel_probe_output))
    known->second.ptx = std::make_shared<const LinedPtx>(std::move(*ptx));
  if (!has_lines) known->second.linked = results.back().file(kernel_probe_output);
  return known->second;
}

void LineFinder::prove(LinedFunction& function, const Rebuilt& rebuilt,
                       const std::optional<BuiltCode>& built) {
  const FunctionId& id = function.id;
  const auto accept = [&](std::optional<std::string> cubin) {
    if (!cubin) {
      function.obstacle = failure();
    } else if (!built && measured_->complete && variant_ == nullptr) {
      function.obstacle = Obstacle::tool_failed;
    } else if (built
                   ? !has_same_code(built->cubin, *cubin, id.mangled)
                   // A compile that failed left nothing to compare with, so its own flags must do.
                   : !find_function(ElfFile(*cubin), id.mangled)) {
      function.obstacle = Obstacle::other_code;
    } else {
      function.obstacle.reset();
      function.cubin = std::move(*cubin);
    }
  };
  if (is_made_by_link(*measured_, id) || rebuilt.ptx == nullptr) {
    accept(rebuilt.linked);
    return;
  }
  const auto assemble = [&](const std::optional<std::string>& only_kernel) {
    const TextPass pass{id.module->arch, DeviceProduct::ptx, DeviceProduct::cubin, true,
                        only_kernel};
    accept(run_pass(*function.command, pass, rebuilt.ptx->text));
  };
  const PtxDefinition* definition = rebuilt.ptx->outline.find(id.mangled);
  if (definition != nullptr && definition->kernel && !function.command->relocatable) {
    assemble(std::string(definition->mangled));
  }
  // Without the other kernels, the addresses of a file's variables can get other places in a table.
  if (function.cubin.empty() && !ran_out_of_time_) assemble(std::nullopt);
}

const AnalysedCode* LineFinder::instructions_of(LinedFunction& function) {
  if (function.analysed != nullptr || function.obstacle || function.cubin.empty())
    return function.analysed.get();
  const auto nvdisasm = find_toolkit_program("nvdisasm", function.command);
  function.obstacle = nvdisasm ? Obstacle::tool_failed : Obstacle::no_disassembler;
  // The toolkit of a command that is barred was not searched.
  if (!nvdisasm && function.command == nullptr && why_not_rebuilt(function) != Obstacle::no_command)
    function.obstacle = why_not_rebuilt(function);
  try {
    const ElfFile cubin(function.cubin);
    const auto found = find_function(cubin, function.id.mangled);
    if (!nvdisasm || !found) return nullptr;
    const auto list_with = [&](const Path& program) {
      return run(disassembly_probe(program, fit_for_nvdisasm(function.cubin), found->symbol)).run;
    };
    Captured listed = list_with(*nvdisasm);
    // A JIT compiler brings a toolkit of its own, which may not be the first on the PATH.
    for (const Path& other :
         listed.exit.ok() ? std::vector<Path>{} : all_toolkit_programs("nvdisasm")) {
      if (other != *nvdisasm && !listed.exit.ok() && is_of_other_toolkit(listed.output))
        listed = list_with(other);
    }
    MachineCode code = listed.exit.ok() ? read_disassembly(listed.output) : MachineCode{};
    function.obstacle = !listed.exit.ok() && is_of_other_toolkit(listed.output)
                            ? Obstacle::other_disassembler
                            : failure();
    if (code.instructions.empty()) return nullptr;
    annotate(code, read_line_table(cubin, *found), spill_addresses(cubin, *found));
    if (toolkit_before(function.id.module->toolkit, {12, 9})) {
      mark_spills_by_elimination(code, with_ptx(function).bodies);
    }
    function.analysed = std::make_unique<const AnalysedCode>(std::move(code));
    function.obstacle.reset();
  } catch (const Error& error) {
    trace("{} is not disassembled: {}", function.id.mangled, error.what());
  }
  return function.analysed.get();
}

}  // namespace cuda_budget
