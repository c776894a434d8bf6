#include "measure/failed/refusals.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace cuda_budget {
namespace {

class RefusalFinder {
 public:
  explicit RefusalFinder(const CollectedModule& measured)
      : measured_(&measured), module_(&measured.module) {}

  std::vector<Violation> find() && {
    add_bank_overflow();
    if (!measured_->messages.empty() || !measured_->failed_on.empty()) add_kernels();
    return std::move(violations_);
  }

 private:
  void add_bank_overflow() {
    if (failed_on(Resource::cmem) && module_->constant.used > hardware::constant_bank) {
      Violation& violation =
          add(Resource::cmem, nullptr, module_->constant.used, hardware::constant_bank);
      if (measured_->linker_crashed) {
        violation.reason =
            "nvlink crashes when the bank passes 64 KiB with a static or inline constant in it, "
            "and every\n"
            "input is CUDA code. With -Xnvlink --ignore-host-info it packs the bank or reports the "
            "overflow.";
      }
    }
  }

  void add_kernels() {
    std::multimap<std::string_view, const ToolchainMessage*> about;
    for (const ToolchainMessage& message : measured_->messages) {
      if (message.kernel) about.emplace(*message.kernel, &message);
    }
    for (const Kernel& kernel : module_->kernels) {
      std::set<Resource> told;
      for (auto [entry, end] = about.equal_range(kernel.mangled); entry != end; ++entry) {
        if (!told.contains(entry->second->resource) && add_if_confirmed(kernel, *entry->second)) {
          told.insert(entry->second->resource);
        }
      }
      // nvcc stops at the first architecture that fails. The others would fail alike.
      for (const Resource resource : measured_->failed_on) {
        const auto limit = resource == Resource::regs
                               ? kernel.register_cap
                               : hardware_limit(resource, module_->arch, module_->toolkit);
        const auto used = figure_of(kernel, resource).value;
        if (!told.contains(resource) && limit && used > limit) add(resource, &kernel, used, limit);
      }
    }
  }

  [[nodiscard]] bool failed_on(Resource resource) const {
    return std::ranges::find(measured_->failed_on, resource) != measured_->failed_on.end();
  }

  bool add_if_confirmed(const Kernel& kernel, const ToolchainMessage& message) {
    const bool about_stack = message.resource == Resource::stack && !message.used;
    // A warning that names no architecture reaches them all, but holds only where the code
    // recurses.
    if (about_stack && kernel.stack_state != StackState::unbounded) return false;
    const auto used = figure_of(kernel, message.resource).value;
    Violation& violation =
        add(message.resource, &kernel, used ? used : message.used, message.limit);
    violation.severity = message.severity;
    if (about_stack) violation.breach = Breach::unbounded;
    return true;
  }

  Violation& add(Resource resource, const Kernel* kernel, std::optional<Size> used,
                 std::optional<Size> limit) {
    Violation& violation = violations_.emplace_back();
    violation.resource = resource;
    violation.authority = Authority::toolchain;
    violation.module = module_->id;
    violation.arch = module_->arch;
    if (kernel != nullptr) {
      std::tie(violation.kernel, violation.mangled) = std::pair(kernel->name, kernel->mangled);
    }
    if (used) violation.used = static_cast<double>(*used);
    if (limit) violation.limit = static_cast<double>(*limit);
    violation.toolchain_limit = limit;
    violation.hardware_limit = resource == Resource::params && limit
                                   ? limit
                                   : hardware_limit(resource, module_->arch, module_->toolkit);
    return violation;
  }

  const CollectedModule* measured_;
  const Module* module_;
  std::vector<Violation> violations_;
};

}  // namespace

std::vector<Violation> refusals_of(const CollectedModule& measured) {
  return RefusalFinder(measured).find();
}

}  // namespace cuda_budget
