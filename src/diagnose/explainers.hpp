// The functions that the table in messages.cpp names, and the wording that they share.
#pragma once

#include "diagnose/messages.hpp"

namespace cuda_budget {

using Findings = std::vector<Finding>;
using Lines = std::vector<Sighted>;

/// The first part of each line is a symbol, and any others are files.
Findings explain_undefined(Scene& scene, const Lines& lines);
Findings explain_defined_twice(Scene& scene, const Lines& lines);
Findings explain_mismatch(Scene& scene, const Lines& lines);
Findings explain_undefined_on_host(Scene& scene, const Lines& lines);
Findings explain_linked_twice(Scene& scene, const Lines& lines);

/// The parts are the PTX file, its line, and the message.
Findings explain_ptx_line(Scene& scene, const Lines& lines);
/// The parts are the cap, the PTX line, the kernel, and the registers that ptxas asks for.
Findings explain_too_few_registers(Scene& scene, const Lines& lines);
/// The parts are the file and line, the builtin, and the architectures that have it.
Findings explain_missing_builtin(Scene& scene, const Lines& lines);
/// The part is the kernel.
Findings explain_shared_for_debugging(Scene& scene, const Lines& lines);

Findings explain_newer_objects(Scene& scene, const Lines& lines);
/// The part is the architecture.
Findings explain_unknown_arch(Scene& scene, const Lines& lines);
/// The parts are the versions of the PTX and of ptxas.
Findings explain_older_ptxas(Scene& scene, const Lines& lines);

/// Only so many symbols of one kind are looked into, since each may cost some compiles.
constexpr std::size_t most_symbols = 3;

/// Explains the first few of the lines' symbols, and names the others in a note.
Findings for_each_symbol(Scene& scene, const Lines& lines,
                         Finding (*explain)(Scene&, const Sighted&));
Finding finding_at(std::optional<Location> at, std::string headline, std::string summary = {});
/// Gives `'ns::f(int)'`.
std::string quoted_symbol(const std::string& mangled);
/// Gives `k.cu of the target app`, or as much of that as is known.
std::string described(const Participant& piece);
/// Gives the line of CMake that sets one property of a target.
std::string property_line(const BuildTarget& target, std::string_view property,
                          std::string_view value);
/// Gives `90a`, as CMake spells an architecture.
inline std::string cmake_name(const Arch& arch) { return arch.name().substr(3); }

}  // namespace cuda_budget
