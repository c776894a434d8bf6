// The device links of Clang's code, none of which goes through nvcc.
//
// With Clang's old offload driver, CMake runs nvlink once for each architecture, and then packs the
// cubins into one object. With the new driver, Clang's host link takes the cubins out of the
// objects and runs nvlink on those. Either link can be repeated by running nvlink for each
// architecture.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/invocation.hpp"
#include "compiler/probe.hpp"

namespace cuda_budget {

/// The inputs of a device link, some of which the probe brings with it.
struct LinkFiles {
  std::vector<Path> paths;  ///< In link order. A relative path is the name of one of `brought`.
  std::map<std::string, std::string> brought;

  void bring(std::string_view extension, std::string_view bytes);
};

/// Returns the object in which CMake packs the cubin that this run of nvlink makes.
Path packed_object_of(const Path& cubin);

/// Returns one command that stands for CMake's runs of nvlink for one target. It names all of their
/// architectures, and the packed object as its output. `runs` must not be empty.
Command as_one_link(const std::vector<Invocation>& runs);

/// Returns a link of the files as Clang's new driver would do it.
Invocation offload_link_of_files(const std::vector<Path>& files, const std::vector<Arch>& archs);

/// Returns the program that a probe of this link runs, if it is found.
std::optional<Path> device_linker_of(const Invocation& link);

/// Returns the probe that links `files` for one architecture, to the cubin `output` in its folder.
Probe nvlink_probe(const Invocation& link, const Arch& arch, LinkFiles files,
                   const std::string& output);

}  // namespace cuda_budget
