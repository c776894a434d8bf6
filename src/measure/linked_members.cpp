#include "measure/linked_members.hpp"

#include <set>
#include <unordered_map>

#include "binary/host/host_object.hpp"

namespace cuda_budget {
namespace {

/// Returns the names of the archives between `--whole-archive` and `--no-whole-archive`.
std::set<std::string> whole_archives(const Invocation& link) {
  std::set<std::string> names;
  bool whole = false;
  for (const std::string& word : link.command.words) {
    for (const std::string_view piece : split(word, ',')) {
      if (piece.ends_with("-whole-archive")) whole = !contains(piece, "-no-");
      if (piece == "--pop-state") whole = false;
      if (!whole) continue;
      names.insert(piece.starts_with("-l") ? "lib" + std::string(piece.substr(2)) + ".a"
                                           : Path(piece).filename().string());
    }
  }
  return names;
}

}  // namespace

std::vector<DeviceObject> objects_taken_by(const Invocation& link,
                                           std::vector<DeviceObject> inputs) {
  const std::set<std::string> whole = whole_archives(link);
  std::vector<HostSymbols> symbols;
  std::vector<bool> taken(inputs.size());
  std::vector<std::size_t> waiting;
  const auto take = [&](std::size_t i) {
    if (!taken[i]) waiting.push_back(i);
    taken[i] = true;
  };
  std::unordered_map<std::string_view, std::size_t> definers;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    symbols.push_back(read_host_symbols(inputs[i].bytes));
    if (!inputs[i].member || whole.contains(inputs[i].path.filename().string())) take(i);
    for (const std::string_view name : symbols.back().exported) {
      // A member is never taken for a symbol that a plain object defines.
      std::size_t& definer = definers.try_emplace(name, i).first->second;
      if (taken[i]) definer = i;
    }
  }
  if (const auto entry = definers.find("main"); entry != definers.end()) take(entry->second);
  while (!waiting.empty()) {
    const std::size_t next = waiting.back();
    waiting.pop_back();
    for (const std::string_view name : symbols[next].needed) {
      if (const auto definer = definers.find(name); definer != definers.end())
        take(definer->second);
    }
  }
  std::vector<DeviceObject> objects;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (taken[i]) objects.push_back(std::move(inputs[i]));
  }
  return objects;
}

}  // namespace cuda_budget
