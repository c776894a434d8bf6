#include "measure/host_launches.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "binary/device_file.hpp"
#include "binary/host/host_file.hpp"
#include "compiler/toolkit.hpp"
#include "figures/launch_faults.hpp"
#include "launches/launch_reader.hpp"
#include "names/names.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

auto demands_of(const Kernel& kernel) {
  return std::tie(kernel.registers, kernel.shared, kernel.launch_bound, kernel.required_threads,
                  kernel.cluster);
}

/// Finds the kernels behind the symbol of a host stub. Any thread may ask.
class KernelIndex {
 public:
  explicit KernelIndex(Measured& measured) : measured_(&measured) {
    for (Module& module : measured.modules) {
      for (Kernel& kernel : module.kernels) by_symbol_[kernel.mangled].push_back(&kernel);
    }
  }

  /// There is one for each architecture. Kernels that are private to several files may share a
  /// name, and are then told apart by their object.
  std::vector<Kernel*> find(std::string_view symbol, const DeviceObject& object) {
    const auto exact = by_symbol_.find(symbol);
    std::vector<Kernel*> found =
        exact != by_symbol_.end() ? exact->second : by_readable_name(symbol);
    const auto is_elsewhere = [&](const Kernel* kernel) {
      const ObjectName& own = kernel->origin.object;
      return own.member != object.member || Path(own.file).filename() != object.path.filename() ||
             (!own.member && !object.path.string().ends_with(own.file));
    };
    if (!std::ranges::all_of(found, is_elsewhere)) std::erase_if(found, is_elsewhere);
    const bool is_in_doubt = std::ranges::any_of(found, [&](const Kernel* kernel) {
      return kernel->origin.unit() != found.front()->origin.unit() &&
             (demands_of(*kernel) != demands_of(*found.front()) || symbol != kernel->mangled);
    });
    return is_in_doubt ? std::vector<Kernel*>{} : found;
  }

 private:
  /// The two sides mangle a static kernel differently, and Clang names a stub after its kernel.
  std::vector<Kernel*> by_readable_name(std::string_view symbol) {
    const bool may_differ = contains(symbol, "_GLOBAL__N_") ||
                            contains(symbol, "__device_stub__") || symbol.starts_with("_ZL") ||
                            symbol.starts_with("_ZN");
    if (!may_differ) return {};
    ReadableName name = readable(symbol);
    name.name = replace_all(name.name, "__device_stub__", "");
    std::call_once(named_, [&] {
      for (Module& module : measured_->modules) {
        for (Kernel& kernel : module.kernels)
          by_name_[kernel.name + kernel.signature].push_back(&kernel);
      }
    });
    auto found = by_name_.find(name.name + name.signature);
    if (found == by_name_.end()) found = by_name_.find(name.name);
    return found != by_name_.end() ? found->second : std::vector<Kernel*>{};
  }

  Measured* measured_;
  std::unordered_map<std::string_view, std::vector<Kernel*>> by_symbol_;
  std::once_flag named_;
  std::unordered_map<std::string, std::vector<Kernel*>> by_name_;
};

struct ReadFile {
  DeviceObject object;
  HostLaunches found = {};
  bool is_read = true;
};

/// Most of a link's inputs have nothing to do with CUDA, and their names show that at once.
ReadFile read_object(DeviceObject object, bool is_only_linked_to, KernelIndex& index) {
  ReadFile file{std::move(object)};
  const std::string_view bytes = file.object.bytes;
  std::string_view names = bytes;
  bool is_readable = false;
  try {
    if (is_host_file(bytes)) {
      const HostFile host(bytes);
      const bool has_bytecode = std::ranges::any_of(host.sections(), [](const ElfSection& section) {
        return section.name.starts_with(".gnu.lto_");
      });
      is_readable = !has_bytecode && !is_only_linked_to && host.find(".symtab") != nullptr;
      if (is_readable) names = host.symbol_names();
      if (is_only_linked_to) names = host.content(".dynstr");
      // A stripped program holds the runtime under no names at all.
      if (!is_readable && !is_only_linked_to &&
          (host.find(".nv_fatbin") != nullptr || has_bytecode)) {
        file.is_read = host.find(".nv_fatbin") == nullptr;
        file.found.opt_ins[""] = {{}, true, true, true};
        return file;
      }
    }
    if (!contains(names, "cuda") && !contains(names, "SetAttribute")) return file;
    auto found = is_readable ? read_launches(bytes,
                                             [&](std::string_view symbol) {
                                               return !index.find(symbol, file.object).empty();
                                             })
                             : std::nullopt;
    if (found) return {file.object, std::move(*found)};
  } catch (const Error& error) {
    trace("the host code of {} is not read: {}", file.object.path.string(), error.what());
  }
  file.is_read = is_only_linked_to || !contains(names, "cudaLaunch");
  file.found.asks_for_gpu =
      contains(names, "GetDeviceProperties") || contains(names, "DeviceGetAttribute");
  if (contains(names, "SetAttribute")) file.found.opt_ins[""] = {{}, true, true, true};
  return file;
}

bool is_nvidias(const Path& file) {
  const std::string name = file.filename().string();
  return is_toolkit_library(file) || name.starts_with("libcudart") || name.starts_with("libcuda.");
}

std::vector<ReadFile> read_files(const Measured& measured, KernelIndex& index) {
  std::vector<std::pair<DeviceObject, bool>> objects;
  const std::vector<Path>& files = measured.provenance.files;
  for (const Path& path : files) {
    const bool is_only_linked_to = is_shared_library(path) &&
                                   !measured.provenance.linked_inputs.empty() &&
                                   !measured.provenance.shared_libraries.contains(path);
    try {
      for (DeviceObject& object :
           is_nvidias(path) ? std::vector<DeviceObject>{} : open_unread_objects(path))
        objects.emplace_back(std::move(object), is_only_linked_to);
    } catch (const Error& error) {
      trace("the host code of {} is not read: {}", path.string(), error.what());
    }
  }
  std::vector<ReadFile> read(objects.size());
  for_each_index(objects.size(), [&](std::size_t i) {
    read[i] = read_object(std::move(objects[i].first), objects[i].second, index);
  });
  return read;
}

/// What all the host code together allows each kernel, and asks about it. Null stands for any.
struct Preparations {
  std::unordered_map<const Kernel*, OptIns> opt_ins;
  std::set<const Kernel*> asked_about;
  bool asks_for_gpu = false;

  void add(const ReadFile& file, KernelIndex& index) {
    const auto kernels_named = [&](const std::string& symbol) {
      return symbol.empty() ? std::vector<Kernel*>{nullptr} : index.find(symbol, file.object);
    };
    for (const auto& [symbol, allowed] : file.found.opt_ins) {
      for (const Kernel* kernel : kernels_named(symbol)) merge(opt_ins[kernel], allowed);
    }
    for (const std::string& symbol : file.found.asked_about) {
      for (const Kernel* kernel : kernels_named(symbol)) asked_about.insert(kernel);
    }
    asks_for_gpu |= file.found.asks_for_gpu;
  }

  Launch applied_to(Launch launch, const Kernel* kernel) {
    // An opt-in that comes right before the launch has replaced any other.
    const std::optional<Size> latest = launch.opt_ins.dynamic_shared;
    const bool may_by_itself = launch.opt_ins.may_allow_any_shared;
    merge(launch.opt_ins, opt_ins[kernel]);
    const OptIns& any = opt_ins[nullptr];
    launch.opt_ins.may_allow_any_shared |= any.dynamic_shared.has_value();
    merge(launch.opt_ins, any);
    if (latest)
      std::tie(launch.opt_ins.dynamic_shared, launch.opt_ins.may_allow_any_shared) =
          std::pair(latest, may_by_itself);
    launch.opt_ins.is_latest = latest.has_value();
    launch.program_asks_for_gpu = asks_for_gpu;
    launch.program_asks_for_kernel = asked_about.contains(kernel) || asked_about.contains(nullptr);
    return launch;
  }
};

}  // namespace

void add_launches(Measured& measured) {
  KernelIndex index(measured);
  const std::vector<ReadFile> files = read_files(measured, index);
  Preparations preparations;
  for (const ReadFile& file : files) preparations.add(file, index);
  LaunchCount count;
  for (const ReadFile& file : files) {
    count.found += file.found.unread + file.found.launches.size();
    for (auto [symbol, launch] : file.found.launches) {
      const std::vector<Kernel*> kernels = index.find(symbol, file.object);
      count.read += !kernels.empty() && product_of(launch.block) ? 1U : 0U;
      launch.function = replace_all(
          readable(launch.function.substr(0, launch.function.find('.'))).name, "[abi:cxx11]", "");
      for (HostPlace& call : launch.calls)
        std::tie(call.file, call.member) = std::pair(file.object.path, file.object.member);
      for (Kernel* kernel : kernels)
        kernel->launches.push_back(preparations.applied_to(launch, kernel));
    }
  }
  const bool is_read = std::ranges::all_of(files, &ReadFile::is_read) &&
                       std::ranges::any_of(files, [](const ReadFile& file) {
                         return is_host_file(file.object.bytes);
                       });
  if (is_read) measured.launches = count;
  for (Module& module : measured.modules) {
    for (Kernel& kernel : module.kernels) kernel.are_launches_read |= is_read;
  }
  judge_launches(measured.modules);
}

}  // namespace cuda_budget
