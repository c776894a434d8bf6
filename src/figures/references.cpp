#include "figures/references.hpp"

#include <algorithm>

#include "names/names.hpp"

namespace cuda_budget {
namespace {

template <class Predicate>
std::vector<bool> reached_from_kernels(const Program& program, Predicate is_launched) {
  std::vector<Index> roots;
  for (Index i = 0; i < program.nodes().size(); ++i) {
    const Node& node = program.nodes()[i];
    // nvlink keeps every function whose address is taken.
    if (node.is_junction() || (node.function().kernel && is_launched(node))) roots.push_back(i);
  }
  return program.reached_from(std::move(roots));
}

bool any_matches(const Words& globs, std::string_view name) {
  return std::ranges::any_of(globs,
                             [&](const std::string& glob) { return glob_matches(glob, name); });
}

}  // namespace

std::vector<Words> readers_by_datum(const Program& program, Space space) {
  const ModuleSource& source = program.source();
  std::vector<Words> readers(program.data().size());
  if (readers.empty()) return readers;
  const std::vector<bool> alive = reached_from_kernels(program, [&](const Node& node) {
    return source.result == nullptr || node.linked != nullptr;
  });
  for (Index i = 0; i < program.nodes().size(); ++i) {
    const Node& node = program.nodes()[i];
    if (!alive[i] && source.kind != ModuleKind::unlinked) continue;
    std::string name;
    for (const Index datum : node.variables) {
      if (program.data()[datum].variable->space != space) continue;
      if (name.empty()) name = readable(node.function().mangled).name;
      readers[datum].push_back(name);
    }
  }
  for (std::size_t i = 0; i < readers.size(); ++i) {
    if (program.data()[i].held_by_data) readers[i].emplace_back("(a pointer in device data)");
    std::ranges::sort(readers[i]);
    readers[i].erase(std::unique(readers[i].begin(), readers[i].end()), readers[i].end());
  }
  return readers;
}

std::vector<bool> kept_by_host_information(const Program& program) {
  HostReferences host;
  for (const Unit* unit : program.source().units) {
    const HostReferences& own = unit->host_references;
    host.kernels.insert(host.kernels.end(), own.kernels.begin(), own.kernels.end());
    host.constants.insert(host.constants.end(), own.constants.begin(), own.constants.end());
  }
  const std::vector<bool> alive = reached_from_kernels(program, [&](const Node& node) {
    return any_matches(host.kernels, node.function().mangled);
  });
  std::vector<bool> kept;
  for (const Datum& datum : program.data()) {
    kept.push_back(datum.held_by_data || any_matches(host.constants, datum.variable->mangled));
  }
  for (Index i = 0; i < alive.size(); ++i) {
    if (!alive[i]) continue;
    for (const Index datum : program.nodes()[i].variables) kept[datum] = true;
  }
  return kept;
}

}  // namespace cuda_budget
