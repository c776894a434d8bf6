#include "size/savings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "figures/launchability.hpp"
#include "size/copies.hpp"

namespace cuda_budget {
namespace {

bool serves(const FatbinEntry& entry, unsigned gpu) {
  return loads_on({entry.code, entry.arch}, {gpu});
}

/// Returns the oldest machine code of the unit that runs on the GPUs of `image` too.
std::optional<Arch> neighbour_of(const StoredUnit& unit, const StoredImage& image) {
  std::optional<Arch> oldest;
  for (const StoredImage& other : unit.images) {
    const FatbinEntry& entry = other.entry;
    if (entry.code == Code::machine && entry.arch.number < image.entry.arch.number &&
        serves(entry, image.entry.arch.number) && (!oldest || entry.arch < *oldest)) {
      oldest = entry.arch;
    }
  }
  return oldest;
}

/// PTX that no machine code of the unit covers or surpasses is the code itself.
bool is_fallback(const StoredUnit& unit, const FatbinEntry& ptx) {
  return std::ranges::any_of(unit.images, [&](const StoredImage& other) {
    return other.entry.code == Code::machine &&
           (other.entry.arch.number >= ptx.arch.number || serves(other.entry, ptx.arch.number));
  });
}

/// What dropping the images of one architecture would do, over all units.
struct Dropped {
  Size bytes = 0;
  bool is_needed = false;
  std::set<Arch> neighbours;
  std::set<unsigned> lost_gpus;
};

/// It stands for every GPU that is still to come.
constexpr unsigned future_gpu = 999;

void add_lost_gpus(const StoredUnit& unit, const StoredImage& ptx, Dropped& dropped) {
  const auto consider = [&](unsigned gpu) {
    const auto still_serves = [&](const StoredImage& other) {
      return &other != &ptx && serves(other.entry, gpu);
    };
    if (serves(ptx.entry, gpu) && std::ranges::none_of(unit.images, still_serves)) {
      dropped.lost_gpus.insert(gpu);
    }
  };
  for (const ArchLimits& gpu : known_archs()) consider(gpu.number);
  consider(future_gpu);
}

std::string cost_of_dropping_ptx(const std::set<unsigned>& lost_gpus) {
  if (lost_gpus.empty()) return "Other code in the file serves every GPU that this PTX does.";
  Words names;
  // The GPUs from some point on are often all lost, and are then told as one.
  unsigned open_end = lost_gpus.contains(future_gpu) ? future_gpu : future_gpu + 1;
  for (auto gpu = known_archs().rbegin();
       open_end <= future_gpu && gpu != known_archs().rend() && lost_gpus.contains(gpu->number);
       ++gpu) {
    open_end = gpu->number;
  }
  for (const unsigned gpu : lost_gpus) {
    if (gpu < open_end) names.push_back(Arch{gpu}.name());
  }
  if (open_end == future_gpu)
    names.push_back("GPUs after " + Arch{known_archs().back().number}.name());
  if (open_end < future_gpu) names.push_back(Arch{open_end}.name() + " and later");
  return formatted("The code then no longer runs on {}.", join(names, ", "));
}

/// No flag of a Clang build reaches the fatbinary of a device link.
bool can_be_compressed(const StoredUnit& unit) {
  return is_fatbin(unit.code.bytes) &&
         (!unit.is_link_result || unit.code.compiler != Compiler::clang);
}

class SavingFinder {
 public:
  SavingFinder(const SizeLedger& ledger, const TrialAllowance& allowance)
      : ledger_(&ledger), allowance_(allowance) {
    for (const StoredUnit& unit : ledger.units) {
      total_ += unit.code.bytes.size();
      if (!unit.prebuilt) units_.push_back(&unit);
      has_device_link_ |= unit.is_link_result && !unit.prebuilt && can_be_compressed(unit);
      if (unit.code.compiler == Compiler::clang) terms_ = &terms_of(Compiler::clang);
    }
  }

  std::vector<Saving> find(const std::optional<SizeTrial>& without_debug) && {
    add_compression();
    add_archs();
    add_line_info();
    add_debug(without_debug);
    add_copies();
    std::ranges::stable_sort(savings_, std::greater{}, &Saving::saves);
    return std::move(savings_);
  }

 private:
  void add(SavingKind kind, const SizeTrial& trial, std::string change, std::string cost,
           const std::optional<Arch>& arch = std::nullopt) {
    constexpr Size least_share = 100;  // Less than 1% is not worth a change.
    const bool tried = trial.basis != SavingBasis::not_tried;
    if (tried && trial.saves <= total_ / least_share) return;
    savings_.push_back({kind, arch, tried ? std::optional(trial.saves) : std::nullopt, trial.basis,
                        std::move(change), std::move(cost)});
  }

  void add_compression() {
    StoredImages all;
    StoredImages plain;
    Size stored = 0;
    bool has_modes = true;
    for (const StoredUnit* unit : units_) {
      for (const StoredImage& image : unit->images) {
        if (!can_be_compressed(*unit) || !image.is_decoded) continue;
        all.push_back(&image);
        stored += image.entry.payload.size();
        if (!image.entry.is_compressed()) plain.push_back(&image);
        has_modes &= !toolkit_before(image.toolkit, {12, 8});
      }
    }
    const char* verb = has_device_link_ ? "compile and device-link" : "compile";
    const std::string compress = formatted("{} with {}-compress-all", verb, terms_->fatbinary);
    const SizeTrial usual = plain.empty() ? SizeTrial{} : try_compressing(plain, allowance_.usual);
    add(SavingKind::compress, usual, compress,
        "The driver decompresses each module as it loads it. A package that is compressed "
        "itself, such as a wheel, shrinks far less.");
    if (!has_modes || all.empty()) return;
    const SizeTrial hardest = try_compressing_harder(all, allowance_.slowest);
    // Our compressor is within about 1% of nvcc's, so a much smaller gain cannot be promised.
    constexpr Size least_gain = 8;
    if (hardest.basis != SavingBasis::not_tried &&
        hardest.saves < usual.saves + (stored - std::min(usual.saves, stored)) / least_gain) {
      return;
    }
    add(SavingKind::compress_harder, hardest, formatted("{} {}", compress, terms_->compress_harder),
        "Builds take longer, and the driver must be that of CUDA 12.4 or later.");
  }

  void add_archs() {
    std::map<Arch, Dropped> machine;
    std::map<Arch, Dropped> ptx;
    for (const StoredUnit* unit : units_) {
      for (const StoredImage& image : unit->images) {
        const FatbinEntry& entry = image.entry;
        if (entry.code != Code::machine && entry.code != Code::ptx) continue;
        Dropped& dropped = (entry.code == Code::ptx ? ptx : machine)[entry.arch];
        dropped.bytes += entry.stored_size;
        if (entry.code == Code::ptx) {
          dropped.is_needed |= !is_fallback(*unit, entry);
          add_lost_gpus(*unit, image, dropped);
        } else if (const auto neighbour = neighbour_of(*unit, image)) {
          dropped.neighbours.insert(*neighbour);
        } else {
          dropped.is_needed = true;
        }
      }
    }
    for (const auto& [arch, dropped] : machine) {
      // Code with a suffix is built for instructions that its neighbour lacks.
      if (dropped.is_needed || arch.suffix != 0) continue;
      Words names;
      for (const Arch& neighbour : dropped.neighbours) names.push_back(neighbour.name());
      add(SavingKind::drop_arch, {dropped.bytes}, "build no machine code for " + arch.name(),
          formatted("Those GPUs then run the code for {}, which is not tuned for them, and lacks "
                    "whatever __CUDA_ARCH__ chooses for them alone.",
                    join(names, " or ")),
          arch);
    }
    for (const auto& [arch, dropped] : ptx) {
      if (dropped.is_needed) continue;
      const std::string number = replace_all(arch.name(), "sm_", "");
      add(SavingKind::drop_ptx, {dropped.bytes},
          formatted("build no PTX for {} ({})", arch.virtual_name(),
                    machine.contains(arch) ? "CMake's " + number + "-real has none"
                                           : "CMake's " + number + "-virtual asks for it"),
          cost_of_dropping_ptx(dropped.lost_gpus), arch);
    }
  }

  void add_line_info() {
    std::vector<Removal> removals;
    for (const StoredUnit* unit : units_) {
      if (is_built_for_debugging(*unit)) continue;
      for (const StoredImage& image : unit->images) {
        if (image.line_info == 0) continue;
        removals.push_back({&image, image.share_of(image.line_info),
                            [](const Span& span) { return span.line_info; }});
      }
    }
    add(SavingKind::drop_line_info, try_removing(removals, allowance_.usual),
        formatted("compile {}", terms_->without_line_info),
        "Profilers and compute-sanitizer can then name no source lines.");
  }

  /// `-G` also turns off optimisation and turns on compression, so only a compile can tell.
  void add_debug(const std::optional<SizeTrial>& without_debug) {
    if (std::ranges::none_of(ledger_->units, is_built_for_debugging)) return;
    add(SavingKind::drop_debug, without_debug.value_or(SizeTrial{0, SavingBasis::not_tried}),
        formatted("compile {}", terms_->without_debug_info),
        "cuda-gdb can then show no variables of device code.");
  }

  [[nodiscard]] SizeTrial without(const Surplus& surplus) const {
    std::vector<Removal> removals;
    for (const StoredUnit& unit : ledger_->units) {
      for (const StoredImage& image : unit.images) {
        const auto found = surplus.find(&image);
        if (found == surplus.end()) continue;
        const std::set<Index>* owners = &found->second;
        Size share = 0;
        for (const LedgerLine& line : image.lines) {
          if (owners->contains(line.owner)) share += line.bytes.stored;
        }
        removals.push_back(
            {&image, share, [owners](const Span& span) { return owners->contains(span.owner); }});
      }
    }
    return try_removing(removals, allowance_.usual);
  }

  void add_copies() {
    const FoundCopies copies = find_copies(*ledger_);
    add(SavingKind::kernel_copies, without(copies.kernels),
        "launch each copied kernel from one file only",
        "The other files must call a host function of that file to launch it.");
    add(SavingKind::table_copies, without(copies.tables),
        "define each copied table in one file only",
        formatted(
            "Kernels of other files must be given its address, or be linked to it with {}. If the "
            "table is ever written, all files then see the change.",
            terms_->relocatable));
  }

  const SizeLedger* ledger_;
  TrialAllowance allowance_;
  const CompilerTerms* terms_ = &terms_of(Compiler::nvcc);
  std::vector<const StoredUnit*> units_;
  Size total_ = 0;
  bool has_device_link_ = false;
  std::vector<Saving> savings_;
};

}  // namespace

bool is_built_for_debugging(const StoredUnit& unit) {
  return !unit.prebuilt && std::ranges::any_of(unit.images, [](const StoredImage& image) {
    return image.entry.is_debug() || image.has_debug_info;
  });
}

std::vector<Saving> find_savings(const SizeLedger& ledger, const TrialAllowance& allowance,
                                 const std::optional<SizeTrial>& without_debug) {
  return SavingFinder(ledger, allowance).find(without_debug);
}

}  // namespace cuda_budget
