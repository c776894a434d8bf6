// Any file that may hold device code, opened but not yet decoded.
#pragma once

#include <vector>

#include "binary/device/fatbin.hpp"
#include "binary/device_object.hpp"

namespace cuda_budget {

/// Returns the file, or each member of an archive. One that cannot be read has a `problem`. It
/// throws only if the file cannot be opened, or is a damaged archive.
std::vector<DeviceObject> open_objects(const Path& path);
/// Does the same, but leaves it to the caller to call find_content().
std::vector<DeviceObject> open_unread_objects(const Path& path);
/// Does what open_objects() does, but throws the first problem.
std::vector<DeviceObject> open_device_file(const Path& path);
/// Returns why the object cannot be measured, after the name of its file and member.
std::string problem_of(const DeviceObject& object);

/// Whether the code is a container of images: a fatbin, or a unit of Clang's offload binaries.
bool has_entries(std::string_view code);
std::vector<FatbinEntry> read_entries(std::string_view code);

/// PTX costs time to read, and adds only detail where there is machine code.
enum class PtxUse : std::uint8_t {
  always,
  if_it_adds_detail,
  if_figures_need_it,
  without_machine_code
};
struct ReadOptions {
  PtxUse ptx_use = PtxUse::always;
  bool digests_code = true;  ///< Only a comparison needs this, and it adds a tenth to the time.
};
std::vector<Image> read_images(const DeviceCode& code, ReadOptions reading = {});

/// Returns every kind of code in the container, also the PTX that `images` was read without.
std::vector<CodeFor> carried_code(const DeviceCode& code, const std::vector<Image>& images);
/// Says so if the container has an entry of unknown kind, and no machine code for that entry's
/// architecture. Beside machine code, such an entry is another form of the same code.
std::optional<std::string> unknown_code_in(const DeviceCode& code);

}  // namespace cuda_budget
