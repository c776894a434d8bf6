// A translation unit, or the output of a device link: one fatbin, and where it came from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/compiler.hpp"
#include "model/image.hpp"
#include "model/keys.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// What a container of device code is to the build.
enum class UnitRole : std::uint8_t {
  whole_program,  ///< One file's code, ready to load. It is a module by itself.
  link_input,     ///< Relocatable code, which a device link takes.
  link_result,    ///< The output of a device link. It is the module of all that link's inputs.
};

struct Origin {
  std::optional<Location> source;
  ObjectName object;
  std::optional<std::string> library;  ///< The CMake target that compiled it.
  bool toolkit = false;                ///< It is NVIDIA's code.

  [[nodiscard]] UnitKey unit() const { return {object, source}; }
};

/// The names that host code uses, as the globs that nvcc leaves for nvlink.
struct HostReferences {
  Words kernels;
  Words constants;
};

struct Unit {
  Origin origin;
  std::vector<Image> images;
  std::vector<CodeFor> carries;  ///< This includes PTX that was not read into `images`.
  std::string module_id;         ///< part of the device name of each of its statics
  Words host_symbols;            ///< kept only for LTO objects, whose device symbols cannot be read
  HostReferences host_references;
  Compiler compiler = Compiler::nvcc;
  /// It comes from Clang's new offload driver, in a form that nvlink passes over.
  bool offloaded = false;

  [[nodiscard]] bool holds(Code code) const;
};

/// The image of `unit` that a device link for `arch` takes, or null.
const Image* image_for_link(const Unit& unit, const Arch& arch);
/// The PTX from which `unit`'s machine code for `arch` was made, or null.
const Image* source_ptx(const Unit& unit, const Arch& arch);

}  // namespace cuda_budget
