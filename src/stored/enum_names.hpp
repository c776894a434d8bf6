// The names that enumerators have in stored files and in messages. Each `name_of` gives an empty
// name for a value past the last enumerator, and the compiler checks that none is left out.
#pragma once

#include <optional>
#include <string_view>

#include "model/report.hpp"
#include "stored/size_fields.hpp"
#include "stored/where_fields.hpp"

namespace cuda_budget {

/// Which of our files a JSON document is.
enum class StoredKind : std::uint8_t { report, record, baseline, diff };

// clang-format off
constexpr std::string_view name_of(StoredKind value) {
  switch (value) {
    case StoredKind::report: return "report";
    case StoredKind::record: return "record";
    case StoredKind::baseline: return "baseline";
    case StoredKind::diff: return "diff";
  }
  return {};
}

constexpr std::string_view name_of(Verdict value) {
  switch (value) {
    case Verdict::pass: return "pass";
    case Verdict::warn: return "warn";
    case Verdict::fail: return "fail";
  }
  return {};
}

constexpr std::string_view name_of(Severity value) {
  switch (value) {
    case Severity::warning: return "warning";
    case Severity::error: return "error";
  }
  return {};
}

constexpr std::string_view name_of(Authority value) {
  switch (value) {
    case Authority::budget: return "budget";
    case Authority::toolchain: return "toolchain";
    case Authority::baseline: return "baseline";
  }
  return {};
}

constexpr std::string_view name_of(Binding value) {
  switch (value) {
    case Binding::local: return "static";
    case Binding::weak: return "inline";
    case Binding::global: return "external";
  }
  return {};
}

constexpr std::string_view name_of(Code value) {
  switch (value) {
    case Code::machine: return "machine";
    case Code::ptx: return "ptx";
    case Code::lto: return "lto";
    case Code::tile: return "tile";
  }
  return {};
}

constexpr std::string_view name_of(CallKind value) {
  switch (value) {
    case CallKind::direct: return "direct";
    case CallKind::indirect: return "indirect";
    case CallKind::virtual_call: return "virtual";
  }
  return {};
}

constexpr std::string_view name_of(Table::Kind value) {
  switch (value) {
    case Table::Kind::text: return "text";
    case Table::Kind::number: return "number";
    case Table::Kind::location: return "location";
    case Table::Kind::name: return "name";
  }
  return {};
}

constexpr std::string_view name_of(Compiler value) {
  switch (value) {
    case Compiler::nvcc: return "nvcc";
    case Compiler::clang: return "clang";
  }
  return {};
}

constexpr std::string_view name_of(ModuleKind value) {
  switch (value) {
    case ModuleKind::rdc: return "rdc";
    case ModuleKind::lto: return "lto";
    case ModuleKind::whole_program: return "whole-program";
    case ModuleKind::unlinked: return "unlinked";
  }
  return {};
}

constexpr std::string_view name_of(StackState value) {
  switch (value) {
    case StackState::exact: return "exact";
    case StackState::unbounded: return "unbounded";
    case StackState::not_measured: return "not measured";
    case StackState::may_be_low: return "may be low";
  }
  return {};
}

constexpr std::string_view name_of(Breach value) {
  switch (value) {
    case Breach::over: return "over";
    case Breach::near: return "near";
    case Breach::unbounded: return "unbounded";
    case Breach::not_measured: return "not measured";
    case Breach::may_be_low: return "may be low";
    case Breach::added: return "new";
  }
  return {};
}

constexpr std::string_view name_of(AdviceKind value) {
  switch (value) {
    case AdviceKind::define_once: return "define-once";
    case AdviceKind::drop_member: return "drop-member";
    case AdviceKind::remove_unread: return "remove-unread";
    case AdviceKind::move_to_global: return "move-to-global";
    case AdviceKind::unread_here: return "unread-here";
  }
  return {};
}

constexpr std::string_view name_of(Limiter value) {
  switch (value) {
    case Limiter::hardware: return "hardware";
    case Limiter::registers: return "registers";
    case Limiter::shared_memory: return "shared memory";
    case Limiter::launch_bounds: return "launch bounds";
    case Limiter::required_size: return "required block size";
    case Limiter::barriers: return "barriers";
    case Limiter::block_size: return "block size";
    case Limiter::tensor_memory: return "tensor memory";
    case Limiter::warp_roles: return "setmaxnreg";
  }
  return {};
}

constexpr std::string_view name_of(Change value) {
  switch (value) {
    case Change::added: return "new";
    case Change::removed: return "removed";
    case Change::changed: return "changed";
    case Change::newly_linked: return "newly linked";
    case Change::more_copies: return "more copies";
    case Change::fewer_copies: return "fewer copies";
    case Change::grown: return "grown";
    case Change::shrunk: return "shrunk";
  }
  return {};
}

// clang-format on

inline std::string_view name_of(Resource value) {
  return static_cast<std::size_t>(value) < resources().size() ? info(value).keyword : "";
}

/// Returns the enumerator that has this name.
template <class Enum>
std::optional<Enum> enum_named(std::string_view name) {
  for (unsigned i = 0; !name_of(static_cast<Enum>(i)).empty(); ++i) {
    if (name_of(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace cuda_budget
