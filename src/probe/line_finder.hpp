// Gets a function's code with source lines, without any change to the user's build.
//
// Code that has a line table is used as it is. Other code is built again with `-lineinfo`, and the
// result is used only if the function's bytes are the same as those that were built.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "binary/device/ptx_outline.hpp"
#include "experiment/experiment.hpp"
#include "lines/liveness.hpp"
#include "model/where.hpp"

namespace cuda_budget {

/// PTX with source lines. The outline points into the text, so this is never copied.
struct LinedPtx {
  explicit LinedPtx(std::string ptx) : text(std::move(ptx)), outline(outline_ptx(text)) {}
  LinedPtx(const LinedPtx&) = delete;
  LinedPtx& operator=(const LinedPtx&) = delete;
  ~LinedPtx() = default;

  const std::string text;
  const PtxOutline outline;
};

/// A function's instructions, analysed. Each member points to the one before, so this is never
/// copied.
struct AnalysedCode {
  explicit AnalysedCode(MachineCode listing)
      : code(std::move(listing)), flow(code), liveness(flow) {}
  AnalysedCode(const AnalysedCode&) = delete;
  AnalysedCode& operator=(const AnalysedCode&) = delete;
  ~AnalysedCode() = default;

  const MachineCode code;
  const ControlFlow flow;
  const Liveness liveness;
};

struct LinedFunction {
  FunctionId id;
  /// The command whose flags ptxas ran with: the compile, or an LTO link. It may be null.
  const Invocation* command = nullptr;
  std::shared_ptr<const LinedPtx> ptx;  ///< It may be null.
  std::vector<PtxBody> bodies;          ///< The function's own comes first, if there is PTX.
  std::string cubin;                    ///< It is empty unless it is proved to be the built code.
  bool debug = false;                   ///< It was compiled with `-G`.
  std::optional<Obstacle> obstacle;     ///< Why the cubin or the instructions are missing.
  std::unique_ptr<const AnalysedCode> analysed;
};

/// Everything that it returns lasts as long as it does, and is worked out only once.
class LineFinder {
 public:
  /// With a variant, it finds the lines of the code that the variant gives, except after an LTO
  /// link.
  LineFinder(const Measured& measured, ProbeRunner& probes, const Variant* variant = nullptr)
      : measured_(&measured), probes_(&probes), variant_(variant), experiments_(measured, probes) {}

  [[nodiscard]] const Measured& measured() const { return *measured_; }
  ExperimentRunner& experiments() { return experiments_; }
  [[nodiscard]] const ExperimentRunner& experiments() const { return experiments_; }
  [[nodiscard]] bool ran_out_of_time() const { return ran_out_of_time_; }

  /// Returns the CUDA compiler's command that compiled the unit, or null if it is not known.
  const Compile* compile_of(const UnitKey& unit) { return experiments_.compile_of(unit); }
  /// Whether the unit's lines have been found before, so that another kernel of it costs little.
  [[nodiscard]] bool has_seen(const Module& module, const UnitKey& unit) const;

  LinedFunction& find(const FunctionId& function);
  /// Gives the function its PTX. For code that has a line table, that may be the first compile.
  LinedFunction& with_ptx(LinedFunction& function);
  /// Returns why `with_ptx` left the function without any.
  [[nodiscard]] Obstacle why_no_ptx(const LinedFunction& function) const;
  /// Disassembles the function. It returns null if it cannot, and the function then says why.
  const AnalysedCode* instructions_of(LinedFunction& function);

  /// Returns what would turn optimisation on, if the command has it off.
  std::optional<FlagChange> optimising_change(const Invocation& command, const Arch& arch) {
    return toolchain_of(command).optimising_change(*probes_, command, arch);
  }
  /// Returns the file as it is preprocessed for one architecture.
  std::optional<std::string> preprocessed(const Compile& compile, const Arch& arch);

 private:
  /// What building one file or LTO link again gave.
  struct Rebuilt {
    std::shared_ptr<const LinedPtx> ptx;
    std::optional<std::string> linked;
  };

  ProbeResult run(const Probe& probe);
  /// Takes PTX or preprocessed text through one pass with the flags of `command`.
  std::optional<std::string> run_pass(const Invocation& command, const TextPass& pass,
                                      std::string text);
  void fill(LinedFunction& function);
  [[nodiscard]] Obstacle why_not_rebuilt(const LinedFunction& function) const;
  /// Returns null if the function cannot or may not be built again.
  const Rebuilt* build_again(const LinedFunction& function, bool has_lines);
  const Rebuilt& compile_again(const FunctionId& function, const Compile& compile);
  const Rebuilt& link_again(const FunctionId& function, const Invocation& link, bool has_lines);
  void prove(LinedFunction& function, const Rebuilt& rebuilt,
             const std::optional<BuiltCode>& built);
  [[nodiscard]] Obstacle failure() const {
    return ran_out_of_time_ ? Obstacle::out_of_time : Obstacle::tool_failed;
  }

  const Measured* measured_;
  ProbeRunner* probes_;
  const Variant* variant_;
  ExperimentRunner experiments_;
  bool ran_out_of_time_ = false;
  std::map<std::tuple<ModuleKey, UnitKey, std::string>, LinedFunction> functions_;
  std::map<std::pair<ModuleKey, UnitKey>, Rebuilt> rebuilt_;
};

}  // namespace cuda_budget
