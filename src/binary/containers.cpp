#include "binary/containers.hpp"

#include <map>

#include "binary/bytes.hpp"
#include "binary/device/fatbin.hpp"
#include "binary/host/host_file.hpp"

namespace cuda_budget {
namespace {

using CodeByOffset = std::map<std::size_t, const DeviceCode*>;

void add_section_of(const DeviceObject& object, const CodeByOffset& known,
                    const ElfSection& section, Containers& containers) {
  const bool relocatable = section.name == "__nv_relfatbin";
  if (!relocatable && section.name != ".nv_fatbin") {
    const std::size_t start = offset_in(object.bytes, section.bytes);
    for (auto find = known.lower_bound(start);
         find != known.end() && find->first < start + section.bytes.size(); ++find) {
      containers.all.push_back({*find->second, section.name});
    }
    return;
  }
  containers.padding += section.bytes.size();
  for (const std::string_view fatbin : split_fatbins(section.bytes)) {
    const auto found = known.find(offset_in(object.bytes, fatbin));
    containers.all.push_back(
        {found != known.end() ? *found->second : DeviceCode{fatbin, relocatable, {}},
         section.name});
    containers.padding -= fatbin.size();
  }
  if (object.file) object.file->release(section.bytes);
}

}  // namespace

Containers containers_of(const DeviceObject& object) {
  Containers containers;
  if (object.code.empty()) return containers;
  if (!is_host_file(object.bytes)) {
    containers.padding = object.bytes.size();
    for (const DeviceCode& code : object.code) {
      containers.all.push_back({code, {}});
      containers.padding -= code.bytes.size();
    }
    return containers;
  }
  CodeByOffset known;
  for (const DeviceCode& code : object.code) known[offset_in(object.bytes, code.bytes)] = &code;
  const HostFile host(object.bytes);
  std::size_t listed = 0;
  for (const ElfSection& section : host.sections()) {
    if (section.bytes.empty()) continue;
    listed += section.bytes.size();
    if (listed > object.bytes.size()) fail("damaged: its sections overlap");
    add_section_of(object, known, section, containers);
  }
  return containers;
}

}  // namespace cuda_budget
