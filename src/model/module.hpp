// The measured state of one module. docs/reference/formats.md describes each field for users.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/bank_inputs.hpp"
#include "model/launch.hpp"
#include "model/resource.hpp"
#include "model/unit.hpp"
#include "model/where.hpp"

namespace cuda_budget {

enum class ModuleKind : std::uint8_t { rdc, lto, whole_program, unlinked };
enum class StackState : std::uint8_t { exact, unbounded, not_measured, may_be_low };
enum class CallKind : std::uint8_t { direct, indirect, virtual_call };
enum class AdviceKind : std::uint8_t {
  define_once,
  drop_member,
  remove_unread,
  move_to_global,
  unread_here
};
enum class Limiter : std::uint8_t {
  hardware,
  registers,
  shared_memory,
  launch_bounds,
  required_size,
  barriers,
  block_size,
  tensor_memory,
  warp_roles
};

/// One copy of a variable.
struct Symbol {
  std::string name;
  std::string mangled;
  Size bytes = 0;
  Size folder_bytes =
      0;  ///< These spell folders, as `__FILE__` does, and so differ between checkouts.
  std::optional<Size> offset;
  Origin origin;
  Binding linkage = Binding::global;
  bool dead = false;  ///< a discarded duplicate whose bytes stayed
  std::optional<Location> declared_at;
  std::optional<Location> included_at;  ///< of a toolkit header: the project's #include
  std::optional<std::string> included_header;
  std::optional<Words> read_by;
  /// No device code of this module reads it, but that of another one may. It is not stored.
  bool read_elsewhere = false;
  bool unused_by_host = false;  ///< This is set only on evidence. It is not stored.
  std::optional<Index> piece;   ///< its place in Bank::inputs; not stored
};

struct Advice {
  AdviceKind kind = AdviceKind::move_to_global;
  std::string subject;  ///< a symbol, or an archive member
  std::optional<Location> at;
  Size frees = 0;
  std::string text;
};

/// Symbols, padding and unattributed bytes add up to `used`.
struct Bank {
  std::optional<Size> used;
  Size padding = 0;
  Size unattributed = 0;
  bool compacted = false;
  std::vector<Symbol> symbols;
  std::vector<Advice> advice;
  std::shared_ptr<const BankInputs> inputs;  ///< for predicting another link; not stored
};

/// A function, variable or argument, and its share of a kernel's figure.
struct Share {
  std::string name;
  std::optional<Size> amount;
  std::optional<Size> loads;            ///< for spills
  std::optional<std::string> function;  ///< for a shared variable: who uses it
  std::optional<Location> source;
  std::optional<Location> declared_at;
  CallKind call = CallKind::direct;  ///< in a chain: how the one before reaches it
  ObjectName object;                 ///< The object that defines it. Reports do not store this.
  std::string mangled;               ///< Reports do not store this either.
};

struct Occupancy {
  Size threads = 0;
  Size dynamic_shared = 0;
  Size blocks = 0;
  double percent = 0;
  double ceiling = 0;  ///< what it would be if registers were free
  Limiter limited_by = Limiter::hardware;
  /// The next step up, and what must go to reach it.
  std::optional<double> next_percent;
  Size shed_registers = 0;
  Size shed_shared = 0;
};

struct Kernel {
  std::string name;
  std::string mangled;
  std::string signature;
  std::string code_checksum;  ///< See checksum_of_code() in names/stable_names.hpp.
  /// It changes with the machine code of the kernel or its callees. It is 0 if it is not known.
  std::uint32_t code_digest = 0;
  /// The name in full, where `name` is only an outline and a glob needed it. It is not stored.
  std::optional<std::string> whole_name;
  Origin origin;
  std::optional<Location> declared_at;

  std::optional<Size> registers;
  std::optional<Size> register_cap;
  std::optional<Size> shared;
  std::optional<Size> stack;
  StackState stack_state = StackState::not_measured;
  bool uses_alloca = false;
  std::optional<Size> spill_stores;
  std::optional<Size> spill_loads;
  /// This is set where there was no log, and the code's own marks give only lower bounds.
  std::optional<Size> spill_stores_at_most;
  std::optional<Size> params;
  std::optional<Size> literals;
  std::optional<Size> code;
  Size barriers = 0;
  std::optional<Size> launch_bound;
  std::optional<Size> required_threads;
  std::optional<Size> cluster_blocks;
  std::optional<Extents> cluster;  ///< This is not stored.
  std::vector<WarpRole> roles;
  Size tensor_share = 0;  ///< See Function::tensor_share.
  std::optional<Size> tensor_columns;
  bool only_traps = false;
  std::vector<Launch> launches;
  std::optional<Size> launch_errors;
  bool are_launches_read = false;  ///< This is not stored.
  PerfWarnings perf_warnings;
  std::optional<Size> max_threads_per_block;
  Limiter block_limited_by = Limiter::hardware;
  std::optional<Occupancy> occupancy;

  /// These are empty where the kernel alone accounts for the figure.
  std::vector<Share> register_chain;
  std::vector<Share> stack_path;  ///< with recursion, it ends in the function that repeats
  std::vector<Share> spill_functions;
  std::vector<Share> literal_functions;
  std::vector<Share> shared_variables;
  std::vector<Size> argument_sizes;
  SourceProfile profile;  ///< Only `why --lines` fills this.
};

/// What one translation unit brings to the module.
struct UnitFigures {
  Origin origin;
  /// Unknown for LTO code until it is linked.
  std::optional<Size> constant = 0;
  std::optional<Size> global = 0;
  std::optional<Size> kernels = 0;
  std::optional<Size> max_registers;
  std::optional<Size> max_frame;
  std::vector<CodeFor> carries;  ///< Every form of code in the unit. Older reports lack this.
};

/// Kernels of one unit that are left without code: by a device link, or on some GPU.
struct StrandedKernels {
  Origin origin;
  std::vector<CodeFor> carries;
  Words kernels;  ///< Their names. It is empty if the unit has only LTO IR, which hides them.
};

/// A resource's use against its budget; for kernel resources, that of the kernel nearest its limit.
struct Gauge {
  Resource resource = Resource::cmem;
  std::optional<double> used;
  bool unbounded = false;
  std::optional<double> limit;
  std::optional<Size> hardware_limit;
  std::optional<std::string> kernel;
};

/// Occupancy by registers for one block size: each step holds up to its register count.
struct OccupancyCurve {
  struct Step {
    Size registers = 0;
    double percent = 0;
  };
  Size threads = 0;
  std::vector<Step> steps;
};

struct Module {
  ModuleKey id;
  /// This is the part of `id`, and also names the target where several reports are read as one.
  ModulePart part;
  Arch arch;
  ModuleKind kind = ModuleKind::rdc;
  Code code = Code::machine;
  bool modelled = false;  ///< no final image exists, so the figures follow from the inputs
  Toolkit toolkit;
  Compiler compiler = Compiler::nvcc;  ///< It is Clang if that made any of the module.
  Bank constant;
  Bank global;
  std::vector<Kernel> kernels;
  std::vector<UnitFigures> units;
  /// The inputs of its device link that have kernels, but no code for its architecture.
  std::vector<StrandedKernels> dropped;
  std::vector<Gauge> gauges;
  std::vector<OccupancyCurve> occupancy_curves;
};

/// These throw for a resource that has no bank.
const Bank& bank_of(const Module& module, Resource resource);
Bank& bank_of(Module& module, Resource resource);

/// These give no value for a resource that the module or kernel does not have by itself. That
/// includes occupancy, which depends on a block size.
Figure figure_of(const Module& module, Resource resource);
Figure figure_of(const Kernel& kernel, Resource resource);

/// Returns the most that the true figure can be, if the kernel's figure is only a lower bound.
std::optional<Size> upper_bound_of(const Kernel& kernel, Resource resource);

/// Returns the functions or variables that make up a kernel's figure. There are none if the figure
/// is all the kernel's own.
const std::vector<Share>& shares_of(const Kernel& kernel, Resource resource);
/// Returns the names of the calls that set the kernel's register count, starting with its own.
Words registers_from(const Kernel& kernel);
/// Visits the kernel's shares of every resource.
void for_each_share(Kernel& kernel, const std::function<void(Share&)>& visit);

}  // namespace cuda_budget
