#include "probe/whole_names.hpp"

#include <map>
#include <set>

#include "names/demangle.hpp"
#include "names/names.hpp"
#include "names/stable_names.hpp"

namespace cuda_budget {
namespace {

/// c++filt reads real names about a hundred times as fast.
constexpr std::size_t bytes_per_second = 128'000;

bool lacks_whole_name(const Kernel& kernel) {
  return !kernel.whole_name && is_outline(kernel.name);
}

}  // namespace

std::map<std::string, std::string> whole_names_of(const std::vector<const Kernel*>& kernels,
                                                  ProbeRunner& probes) {
  std::set<std::string_view> wanted;
  for (const Kernel* kernel : kernels) {
    if (lacks_whole_name(*kernel)) wanted.insert(kernel->mangled);
  }
  if (wanted.empty()) return {};
  std::string list;
  for (const auto mangled : wanted) list.append(split_static_name(mangled).name).append("\n");
  // Substitutions let a short name stand for gigabytes of text, so memory and time are limited.
  // The parameters are left out: with lambdas in lambdas, they are what the demangler fails on.
  const std::string script = formatted(
      "ulimit -v 1048576; ulimit -t {}; "
      "exec c++filt --no-recurse-limit --no-verbose --no-params @names >whole",
      2 + (list.size() / bytes_per_second));
  const auto command = [&](const Path& folder) { return Command{folder, {"sh", "-c", script}}; };
  const std::string answer = probes
                                 .run({.purpose = "long names in full",
                                       .command = command,
                                       .files = {{"names", list}},
                                       .measures = true})
                                 .file("whole")
                                 .value_or("");
  const std::vector<std::string_view> lines = split(answer, '\n');
  std::map<std::string, std::string> names;
  std::size_t line = 0;
  for (const auto mangled : wanted) {
    if (line + 1 < lines.size() && lines[line] != split_static_name(mangled).name)
      names.emplace(mangled,
                    readable_of_demangled(without_file_namespaces(std::string(lines[line]))).name);
    ++line;
  }
  return names;
}

Size spell_out_long_names(std::vector<Module>& modules, ProbeRunner& probes) {
  std::vector<Kernel*> outlined;
  for (Module& module : modules) {
    for (Kernel& kernel : module.kernels) {
      if (lacks_whole_name(kernel)) outlined.push_back(&kernel);
    }
  }
  const auto names = whole_names_of({outlined.begin(), outlined.end()}, probes);
  std::set<std::string_view> lacking;
  for (Kernel* kernel : outlined) {
    if (const auto name = names.find(kernel->mangled); name != names.end()) {
      kernel->whole_name = name->second;
    } else {
      lacking.insert(kernel->mangled);
    }
  }
  return lacking.size();
}

}  // namespace cuda_budget
