#include "compiler/device_linker.hpp"

#include "binary/content.hpp"
#include "binary/device/offload.hpp"
#include "binary/device_file.hpp"
#include "compiler/toolkit.hpp"
#include "os/process.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Puts in place of each file the cubins for `arch` that Clang's new driver has stored in it.
LinkFiles offloaded_cubins(LinkFiles files, const Arch& arch) {
  LinkFiles cubins;
  const auto bring_from = [&](const DeviceObject& object) {
    for (const DeviceCode& code : object.code) {
      if (!code.relocatable || !is_offload_binary(code.bytes)) continue;
      for (const FatbinEntry& entry : read_offload_unit(code.bytes)) {
        if (entry.code == Code::machine && entry.arch == arch)
          cubins.bring(".cubin", entry.payload);
      }
    }
  };
  for (const Path& file : files.paths) {
    const auto brought = files.brought.find(file.string());
    if (brought == files.brought.end()) {
      if (is_toolkit_library(file) || is_shared_library(file)) continue;
      for (const DeviceObject& object : open_objects(file)) bring_from(object);
    } else if (file.extension() == ".cubin") {
      cubins.bring(".cubin", brought->second);
    } else {
      DeviceObject object;
      object.bytes = brought->second;
      find_content(object);
      bring_from(object);
    }
  }
  return cubins;
}

}  // namespace

void LinkFiles::bring(std::string_view extension, std::string_view bytes) {
  const std::string name = formatted("input{}{}", brought.size(), extension);
  paths.emplace_back(name);
  brought[name] = bytes;
}

Path packed_object_of(const Path& cubin) { return cubin.parent_path() / "cmake_device_link.o"; }

Command as_one_link(const std::vector<Invocation>& runs) {
  const Invocation& first = runs.front();
  Words words;
  for (const Invocation& run : runs) append(words, run.arch_flags);
  append(words, {"-o", packed_object_of(first.linked_file()).string()});
  append(words, first.input_words());
  return first.with_options(words);
}

Invocation offload_link_of_files(const std::vector<Path>& files, const std::vector<Arch>& archs) {
  Command command{current_folder(), {"clang++", "--offload-link"}};
  for (const Arch& arch : archs) command.words.push_back("--offload-arch=" + arch.name());
  Invocation link = parse_invocation(command);
  link.phase = Phase::link;
  link.inputs.assign(files.begin(), files.end());
  return link;
}

std::optional<Path> device_linker_of(const Invocation& link) {
  if (!link.is_cuda()) return std::nullopt;
  if (link.driver == Driver::clang) return find_toolkit_program("nvlink", &link);
  return find_program(link.compiler(), link.command.folder);
}

Probe nvlink_probe(const Invocation& link, const Arch& arch, LinkFiles files,
                   const std::string& output) {
  if (link.barred) fail("{} may not be run", link.compiler());
  const Path nvlink = device_linker_of(link).value_or("nvlink");
  Command plain{link.command.folder, {nvlink.string(), "-arch=" + arch.name()}};
  if (link.driver == Driver::nvlink) {
    append(plain.words, link.flags);
  } else {
    files = offloaded_cubins(std::move(files), arch);
  }
  std::string state = file_state(nvlink);
  for (const Path& input : files.paths) state += input.is_absolute() ? file_state(input) : "";
  const auto command = [plain, inputs = files.paths, output](const Path& folder) {
    Command whole = plain;
    for (const Path& input : inputs) whole.words.push_back((folder / input).string());
    append(whole.words, {"-o", (folder / output).string()});
    return whole;
  };
  return {"a device link by nvlink", command, std::move(files.brought), state};
}

}  // namespace cuda_budget
