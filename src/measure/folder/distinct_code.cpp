#include "measure/folder/distinct_code.hpp"

#include <algorithm>
#include <set>

#include "binary/device_file.hpp"
#include "binary/host/elf_file.hpp"
#include "compiler/probe.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool is_named_as_code(const Path& file) {
  return is_among(file.extension().string(),
                  std::to_array<std::string_view>({".cubin", ".fatbin", ".ptx", ".o", ".obj"}));
}

/// A folder may hold programs for any other machine, which are no concern of ours.
bool may_hide_code(const DeviceObject& object) {
  return object.content != Content::unreadable || is_named_as_code(object.path) ||
         contains(object.bytes, "nv_fatbin") || contains(object.bytes, "nv_relfatbin");
}

/// PTX beside its cubin, and what `nvcc --keep` leaves, are earlier forms of other files.
bool is_intermediate(const Path& file) {
  const std::string name = file.filename().string();
  if (file.extension() == ".ptx" && is_file(Path(file).replace_extension(".cubin"))) return true;
  return is_named_as_code(file) && file.extension() != ".o" &&
         is_file(file.parent_path() / (name.substr(0, name.find('.')) + ".module_id"));
}

struct OpenedCode {
  DeviceObject object;
  Words digests;
};

class CodeSorter {
 public:
  void open(const Path& file) {
    try {
      if (is_intermediate(file) || !may_hold_device_code(file, MappedFile(file).bytes())) return;
      for (DeviceObject& object : open_objects(file)) add(std::move(object));
    } catch (const Error& error) {
      result_.gaps.push_back({GapKind::unreadable, file.string(), error.what()});
    }
  }

  DistinctCode sort() && {
    std::ranges::stable_sort(opened_, {}, [](const OpenedCode& each) {
      return std::pair(!each.object.host_linked, !each.object.member);
    });
    std::set<std::string> seen;
    std::set<Path> host_code;
    for (OpenedCode& each : opened_) {
      // Two cubins of a cache may have the same bytes, and still be launched in different ways.
      const bool has_metadata =
          is_file(Path(each.object.path).replace_extension(".json")) && is_cubin(each.object.bytes);
      const std::size_t before = seen.size();
      seen.insert(each.digests.begin(), each.digests.end());
      if (seen.size() == before && !has_metadata) continue;
      if (each.object.host_linked) {
        add_linked(each, host_code);
      } else {
        host_code.insert(each.object.path);
        result_.unlinked.push_back(std::move(each.object));
      }
    }
    append(result_.host_code, {host_code.begin(), host_code.end()});
    return std::move(result_);
  }

 private:
  void add(DeviceObject object) {
    if (!object.problem.empty() && may_hide_code(object))
      result_.gaps.push_back({GapKind::unreadable, object.path.string(), problem_of(object)});
    const bool is_plain_object = !object.member && !object.host_linked;
    if (object.code.empty()) {
      if (is_plain_object && object.content == Content::host_code)
        result_.host_code.push_back(object.path);
      return;
    }
    Words digests;
    for (const DeviceCode& code : object.code) {
      digests.push_back(digest(code.bytes));
      if (is_plain_object) bringers_.try_emplace(digests.back(), object.path);
    }
    if (is_plain_object) result_.objects.push_back(object.path);
    opened_.push_back({std::move(object), std::move(digests)});
  }

  /// Objects are read for launches where they can be, since they are not stripped, and have
  /// commands.
  void add_linked(const OpenedCode& linked, std::set<Path>& host_code) {
    std::set<Path> objects;
    bool has_all = true;
    for (std::size_t i = 0; i < linked.digests.size(); ++i) {
      const auto found = bringers_.find(linked.digests[i]);
      if (found != bringers_.end()) objects.insert(found->second);
      const bool may_be_link_result = linked.object.from_device_link &&
                                      !linked.object.code[i].source &&
                                      !linked.object.code[i].relocatable;
      has_all &= found != bringers_.end() || may_be_link_result;
    }
    result_.linked.push_back({linked.object.path, {objects.begin(), objects.end()}});
    if (has_all && !objects.empty()) {
      host_code.merge(objects);
    } else {
      host_code.insert(linked.object.path);
    }
  }

  std::vector<OpenedCode> opened_;
  std::map<std::string, Path> bringers_;
  DistinctCode result_;
};

}  // namespace

bool may_hold_device_code(const Path& file, std::string_view start) {
  const std::string ending = lower(file.extension().string());
  return is_named_as_code(file) || is_elf(start) || is_fatbin(start) ||
         (start.starts_with("!<arch>\n") && ending != ".deb") ||
         (start.starts_with("MZ") && (ending == ".dll" || ending == ".exe" || ending == ".pyd"));
}

DistinctCode distinct_code_in(const std::vector<Path>& files) {
  CodeSorter sorter;
  for (const Path& file : files) sorter.open(file);
  return std::move(sorter).sort();
}

}  // namespace cuda_budget
