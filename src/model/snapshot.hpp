// The figures of a report that are worth comparing later, and the result of a comparison.
// A baseline file is a stored snapshot.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/keys.hpp"
#include "model/resource.hpp"
#include "model/size_history.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// A kernel's name ends in this where a stored snapshot does not tell its template arguments.
constexpr std::string_view unknown_arguments = "<...>";

/// Its locations and parts hold no absolute paths, so it reads the same wherever it was made.
struct Snapshot {
  struct Module {
    ModulePart part;
    Arch arch;
    PerResource<Figure> figures;
    /// These three are known only for a snapshot that was just taken.
    std::optional<ModuleKey> id;
    PerResource<Size> padding = {};
    PerResource<Size> left_out = {};  ///< The bytes of a bank that depend on the checkout's path.
  };
  struct Symbol {
    std::string name;
    Location source;
    ModulePart part;
    Arch arch;
    Resource resource = Resource::cmem;
    Size bytes = 0;
  };
  /// What decides a kernel's occupancy, apart from its figures.
  struct Launch {
    Size barriers = 0;
    std::optional<Size> launch_bound;
    std::optional<Size> required_threads;
  };
  struct Kernel {
    std::string name;
    std::string signature;
    Location source;
    Arch arch;
    PerResource<Figure> figures;
    /// These two are known only for a snapshot that was just taken.
    std::optional<ModuleKey> module;
    std::string mangled;
    std::optional<Launch> launch = std::nullopt;  ///< A stored snapshot may not tell.
    std::string code_checksum = {};
    std::uint32_t code_digest = 0;  ///< Baselines leave this out.
  };

  Toolkit toolkit;
  std::string target;             ///< The CMake target whose baseline this is, if one accepted it.
  std::vector<Location> sources;  ///< Every file that was linked. Baselines leave this out.
  std::vector<Module> modules;
  std::vector<Symbol> symbols;
  std::vector<Kernel> kernels;
  /// The architectures that share their lines in the baseline file from which this was read.
  std::vector<std::vector<Arch>> arch_groups;
  std::optional<SizeSnapshot> size;
  /// The flags of most sources, under an empty location, and those of each source that has others.
  std::map<Location, Words> flags;
  /// These two are only for the builds that the gate remembers. A partial one failed on its way.
  std::string commit;
  bool is_partial = false;
};

/// Takes out what the toolkit brings by itself: the tags and numbers in the names of symbols, and
/// CUB's empty kernel. Each module's tag objects become one symbol.
void fold_toolkit_noise(Snapshot& snapshot);

enum class Change : std::uint8_t {
  added,
  removed,
  changed,
  newly_linked,
  more_copies,
  fewer_copies,
  grown,
  shrunk
};

struct FigureChange {
  Resource resource = Resource::cmem;
  Figure before;
  Figure after;
};

struct SymbolChange {
  std::string name;
  Resource resource = Resource::cmem;
  Change change = Change::added;
  Size copies_before = 0;
  Size copies_after = 0;
  Size bytes_before = 0;
  Size bytes_after = 0;
  std::vector<Location> new_sources;
  /// Where symbols of one name differ in size, each file's has a change of its own.
  std::optional<Location> source = std::nullopt;
};

struct ModuleChange {
  std::optional<ModuleKey> module;  ///< This has no value if the module is gone.
  ModulePart part;
  Arch arch;
  Change change = Change::changed;
  std::vector<FigureChange> figures;
  std::vector<SymbolChange> symbols;
  std::optional<ModulePart> was = std::nullopt;  ///< Its earlier name, if that was another.
};

struct KernelChange {
  std::string name;
  std::string signature;
  Location source;
  std::optional<ModuleKey> module;
  std::string mangled;
  Arch arch;
  Change change = Change::changed;
  std::vector<FigureChange> figures;
  std::optional<std::string> was = std::nullopt;  ///< The kernel that it replaces, if any.
};

/// What a build is compared with.
struct Reference {
  enum class Kind : std::uint8_t { file, baseline, last_pass, previous };
  Kind kind = Kind::file;
  std::string file = {};
};

/// Holds only what differs.
struct Diff {
  Reference before;
  std::string after;
  Toolkit toolkit_before;
  Toolkit toolkit_after;
  std::vector<ModuleChange> modules;
  std::vector<KernelChange> kernels;
  std::vector<KernelChange>
      other_code;               ///< Their figures are the same, but not their machine code.
  std::vector<Arch> new_archs;  ///< Only the later side has these, so all that is on them is new.
  std::optional<SizeDiff> size;
};

}  // namespace cuda_budget
