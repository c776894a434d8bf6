// One cubin or PTX text, reduced to the facts that budgets need.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/arch.hpp"
#include "model/location.hpp"
#include "model/perf_warning.hpp"
#include "model/version.hpp"

namespace cuda_budget {

using Index = std::uint32_t;

enum class Space : std::uint8_t { constant, initialised, zeroed, shared };
enum class Binding : std::uint8_t { local, weak, global };
enum class Code : std::uint8_t { machine, ptx, lto, tile };

/// LTO IR and Tile IR show nothing of their kernels until they have become machine code.
constexpr bool hides_kernels(Code code) { return code == Code::lto || code == Code::tile; }

/// One form in which a unit carries its code, such as PTX for compute_80.
struct CodeFor {
  Code code = Code::machine;
  Arch arch;
  auto operator<=>(const CodeFor&) const = default;
};

struct Variable {
  std::string mangled;
  Space space = Space::constant;
  Binding binding = Binding::global;
  bool defined = true;
  bool held_by_data = false;  ///< another variable holds its address
  Size size = 0;
  Size offset = 0;
  Size align = 1;
  Size folder_bytes = 0;  ///< See bytes_of_folders_in() in os/path.hpp.
  std::optional<Location> declared_at;
};

struct Spills {
  Size stores = 0;
  Size loads = 0;
  /// Further bytes that the code stores to its frame, and that may or may not be spills. Where
  /// there are any, `stores` and `loads` are lower bounds.
  Size doubtful_stores = 0;
  bool operator==(const Spills&) const = default;
  Spills& operator+=(const Spills& more) {
    stores += more.stores;
    loads += more.loads;
    doubtful_stores += more.doubtful_stores;
    return *this;
  }
};

/// Optimised whole-program code keeps a kernel's callees inside the kernel's own section.
struct EmbeddedCallee {
  std::string mangled;
  std::optional<Spills> spills;
};

struct Argument {
  Size offset = 0;
  Size size = 0;
};

struct Function {
  std::string mangled;
  Binding binding = Binding::global;
  bool defined = true;
  bool kernel = false;
  std::optional<Location> declared_at;

  /// These four are the function's own. The exception is a kernel in an image that is ready to
  /// load, where they include everything that the kernel calls.
  std::optional<Size> registers;
  std::optional<Size> shared;
  std::optional<Size> literals;
  std::optional<Size> stack;
  std::optional<Size> frame;
  bool stack_unbounded = false;
  bool uses_alloca = false;
  std::optional<Spills> spills;
  /// The part of `spills` that lies in ptxas's own helpers, such as that for division. Its log
  /// leaves this part out.
  Spills helper_spills;
  bool spills_to_shared = false;  ///< ptxas's log leaves such spills out.
  /// The bytes of all its stores to its frame, where the code could be read. No spill is beyond
  /// them.
  std::optional<Size> frame_stores;

  std::string code_checksum;  ///< See checksum_of_code() in names/stable_names.hpp.
  std::uint32_t code_digest =
      0;                     ///< It changes with the machine code. It is 0 if it was not taken.
  std::optional<Size> code;  ///< The bytes of its own `.text` section.
  Size barriers = 0;
  Size params = 0;
  std::vector<Argument> arguments;
  std::optional<Size> register_cap;
  std::optional<Size> launch_bound;
  std::optional<Size> required_threads;
  std::optional<std::array<Size, 3>> cluster;
  std::vector<Size> set_registers;  ///< The counts that its `setmaxnreg` instructions ask for.
  /// Its share of the 128 that an SM has of what guards tensor memory, and its largest allocation.
  Size tensor_share = 0;
  std::optional<Size> tensor_columns;
  bool only_traps = false;
  /// It has a `setmaxnreg`. In machine code that means one that ptxas did not ignore.
  bool sets_registers = false;
  PerfWarnings perf_warnings;

  std::vector<Index> calls;
  std::vector<Index> variables;
  std::vector<std::string> indirect_calls;  ///< the prototypes that it calls through pointers
  std::optional<std::string> prototype;     ///< set if its address is taken
  bool in_vtable = false;
  std::vector<EmbeddedCallee> embedded;

  /// Whether it embeds any callee that is not one of the compiler's helpers.
  [[nodiscard]] bool keeps_own_callees() const;
};

struct Extent {
  Size size = 0;
  Size align = 1;
};

struct Image {
  Arch arch;
  Code code = Code::machine;
  bool relocatable = false;  ///< input for a device link
  bool extensible = false;   ///< from `-ewp`: compiled as a whole program, yet relocatable

  bool has_lines = false;    ///< It was built with `-lineinfo` or `-G`.
  bool from_nvlink = false;  ///< The cubin says that nvlink made it, which CUDA 12 does not.
  bool from_lto = false;     ///< It is the result of an LTO link.
  Toolkit toolkit;
  Extent constant;
  Extent initialised;
  Extent zeroed;
  std::vector<Function> functions;
  std::vector<Variable> variables;

  /// Whether the functions' lists of variables are complete. Whole programs have lost them.
  [[nodiscard]] bool keeps_references() const {
    return (relocatable && !extensible) || code == Code::ptx;
  }
  [[nodiscard]] const Extent& extent(Space space) const {
    if (space == Space::constant) return constant;
    return space == Space::initialised ? initialised : zeroed;
  }
};

/// Gives offsets to the variables of a PTX image, in the order that ptxas would.
void place_variables(Image& ptx);

}  // namespace cuda_budget
