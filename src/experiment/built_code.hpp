// Finds what the build made: a function's cubin, and the inputs of a device link. No tool is run.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/kernel_commands.hpp"
#include "measure/measured.hpp"

namespace cuda_budget {

/// One function of one module.
struct FunctionId {
  const Module* module = nullptr;
  UnitKey unit;
  std::string mangled;
};

inline FunctionId id_of(const Module& module, const Kernel& kernel) {
  return {&module, kernel.origin.unit(), kernel.mangled};
}
/// Returns the kernel as one of the functions that its figures come from.
inline Share as_share(const Kernel& kernel) {
  Share share;
  share.name = kernel.name;
  share.mangled = kernel.mangled;
  share.source = kernel.origin.source;
  share.object = kernel.origin.object;
  return share;
}
inline FunctionId id_of(const Module& module, const Share& function) {
  return {&module, {function.object, function.source}, function.mangled};
}

/// Returns null if the command is not known.
const Compile* recorded_compile(const Measured& measured, const UnitKey& unit);
/// Returns null if the command is not known, is barred, or is no CUDA tool's.
const Invocation* device_link_of(const Measured& measured, const Module& module);

/// Says why there is no command to run for a unit of the module, or for its link if that is null.
Obstacle why_no_command(const Measured& measured, const Module& module, const UnitKey* unit);

/// Whether the function got its machine code in an LTO link, and not when its file was compiled.
bool is_made_by_link(const Measured& measured, const FunctionId& function);

struct BuiltCode {
  std::string cubin;
  std::optional<std::string> ptx;  ///< The PTX that it was made from, if that was kept.
};

/// Returns the cubin as ptxas wrote it, if that is still there. Under `-rdc` that is the link's
/// input, because the link patches addresses into the code. With no name, it finds the unit's
/// cubin.
std::optional<BuiltCode> find_built_code(const Measured& measured, const FunctionId& function);

/// Whether two cubins have the same machine code for one function. With no name, it compares all
/// their functions and the sizes of their constant banks, and it also takes fatbins.
bool has_same_code(std::string_view cubin, std::string_view other, const std::string& mangled = {});

/// Finds the unit of the module that defines a callee. It looks in that of `caller` first.
std::optional<FunctionId> find_callee(const Measured& measured, const FunctionId& caller,
                                      const std::string& mangled);

/// What stands in for an object in a link: the name of a kind of file, such as `.cubin`, and bytes.
struct Replacement {
  std::string extension;
  std::string bytes;
};

/// Returns the link's inputs with some objects replaced, also where they are members of an archive.
LinkFiles inputs_with(const Invocation& link, const std::map<Path, Replacement>& replacements);

}  // namespace cuda_budget
