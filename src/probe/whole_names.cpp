#include "probe/whole_names.hpp"

#include <map>

#include "model/demangle.hpp"
#include "model/names.hpp"
#include "model/stable_names.hpp"

namespace cuda_budget {

Size spell_out_long_names(std::vector<Module>& modules, ProbeRunner& probes) {
  std::map<std::string_view, std::vector<Kernel*>> wanted;
  for (Module& module : modules) {
    for (Kernel& kernel : module.kernels) {
      if (!kernel.whole_name && is_outline(kernel.name))
        wanted[split_static_name(kernel.mangled).name].push_back(&kernel);
    }
  }
  if (wanted.empty()) return 0;
  std::string list;
  for (const auto& [mangled, kernels] : wanted) list += std::string(mangled) + "\n";
  // Substitutions let a short name stand for gigabytes of text, so memory and time are limited.
  const auto command = [](const Path& folder) {
    return Command{folder,
                   {"sh", "-c",
                    "ulimit -v 1048576; ulimit -t 30; exec c++filt --no-recurse-limit --no-verbose "
                    "@names >whole"}};
  };
  const std::string answer = probes
                                 .run({.purpose = "long names in full",
                                       .command = command,
                                       .files = {{"names", list}},
                                       .measures = true})
                                 .file("whole")
                                 .value_or("");
  const std::vector<std::string_view> lines = split(answer, '\n');
  Size lacking = 0;
  std::size_t line = 0;
  for (const auto& [mangled, kernels] : wanted) {
    const bool known = line + 1 < lines.size() && lines[line] != mangled;
    for (Kernel* kernel : kernels) {
      if (known)
        kernel->whole_name =
            readable_of_demangled(without_file_namespaces(std::string(lines[line]))).name;
    }
    lacking += known ? 0 : 1;
    ++line;
  }
  return lacking;
}

}  // namespace cuda_budget
