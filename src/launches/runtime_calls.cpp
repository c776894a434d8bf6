#include "launches/runtime_calls.hpp"

namespace cuda_budget {
namespace {

constexpr std::uint64_t dynamic_shared_attribute = 8;

/// A `dim3` takes two arguments, the first with x and y.
void take_extent(Sighting& sighting, std::size_t field, const Machine& machine, std::size_t first) {
  sighting.values.at(field) = machine.argument(first).part(4);
  sighting.values.at(field + 1) = machine.argument(first).part(4, 4);
  sighting.values.at(field + 2) = machine.argument(first + 1).part(4);
}

/// The offsets are those of `cudaLaunchConfig_t` and `cudaLaunchAttribute`.
void take_config(Sighting& sighting, const Machine& machine) {
  constexpr std::uint64_t attribute_bytes = 72;
  constexpr std::uint64_t most_attributes = 16;
  constexpr std::uint64_t cooperative_id = 2;
  constexpr std::uint64_t cluster_id = 4;
  constexpr std::uint64_t first_opt_in_id = 17;
  auto& values = sighting.values;
  const Value config = machine.argument(0);
  for (std::size_t i = 0; i < 6; ++i) values.at(i) = machine.load(config, 4 * i, 4);
  values[Sighting::shared] = machine.load(config, 24, 8);
  const Value attributes = machine.load(config, 40, 8);
  const Value count = machine.load(config, 48, 4);
  const auto lose_all = [&](const Value& cause) {
    for (std::size_t i = Sighting::cluster; i <= Sighting::other_attributes; ++i)
      values.at(i) = Value::unknown(cause.taints);
  };
  if (count.number().value_or(most_attributes + 1) > most_attributes) {
    lose_all(count);
    return;
  }
  for (std::uint64_t at = 0; at < count.bits * attribute_bytes; at += attribute_bytes) {
    const Value id = machine.load(attributes, at, 4);
    if (!id.number()) {
      lose_all(id);
      return;
    }
    if (id.bits == cooperative_id)
      values[Sighting::cooperative] = machine.load(attributes, at + 8, 4);
    if (id.bits >= first_opt_in_id) values[Sighting::other_attributes] = Value::of(1);
    for (std::size_t i = 0; i < 3 && id.bits == cluster_id; ++i)
      values.at(Sighting::cluster + i) = machine.load(attributes, at + 8 + (4 * i), 4);
  }
}

Sighting launch_seen(CallRole role, const Machine& machine) {
  Sighting sighting{role};
  sighting.values.fill(Value::of(0));
  if (role == CallRole::launch_with_config) {
    take_config(sighting, machine);
    return sighting;
  }
  const std::size_t first = role == CallRole::push_launch ? 0 : 1;
  take_extent(sighting, Sighting::grid, machine, first);
  take_extent(sighting, Sighting::block, machine, first + 2);
  sighting.values[Sighting::shared] = machine.argument(role == CallRole::push_launch ? 4 : 6);
  sighting.values[Sighting::cooperative] = Value::of(role == CallRole::launch_cooperative ? 1 : 0);
  return sighting;
}

/// Returns the call's result.
Value apply_to_memory(CallRole role, Machine& machine) {
  const Value first = machine.argument(0);
  if (role == CallRole::copy) machine.copy(first, machine.argument(1), machine.argument(2));
  if (role == CallRole::set_bytes)
    machine.fill(first, machine.argument(2), machine.argument(1).number(1) == 0U);
  if (role == CallRole::write_handle) machine.spoil(first, Value::of(8));
  if (role == CallRole::ask_for_gpu || role == CallRole::ask_for_kernel) {
    machine.spoil(first, {});
    machine.runtime.has_asked = true;
    return Value::of(0);
  }
  // `memcpy` returns its first argument, and a compiler may rely on that.
  const bool may_return_first = role == CallRole::copy || role == CallRole::set_bytes;
  return may_return_first ? joined(first, Value()) : Value();
}

}  // namespace

void Sightings::note(const CallPath& path, const Sighting& sighting) {
  const auto [known, is_new] = all.try_emplace(path, sighting);
  if (is_new) return;
  Sighting& all_paths = known->second;
  for (std::size_t i = 0; i < sighting.values.size(); ++i)
    all_paths.values.at(i) = joined(all_paths.values.at(i), sighting.values.at(i));
}

void Sightings::set_kernel(Sighting& sighting, const Value& kernel, const Machine& machine) {
  const auto& opt_ins = machine.runtime.opt_ins;
  const auto opt_in = opt_ins.find(kernel.number().value_or(0));
  const Value amount = opt_in != opt_ins.end() ? Value::of(opt_in->second) : Value();
  Value& own = sighting.values[Sighting::opt_in];
  own = sighting.kernels.empty() ? amount : joined(own, amount);
  if (kernel.number()) sighting.kernels.insert(kernel.bits);
  sighting.has_unknown_kernel |= !kernel.number();
  sighting.kernel_taints |= kernel.taints;
  sighting.branched_on |= machine.runtime.branched_on;
}

void Sightings::add_kernel(const Value& kernel, Machine& machine) {
  for (const CallPath& path : machine.runtime.pushed) set_kernel(all.at(path), kernel, machine);
  machine.runtime.pushed.clear();
}

void Sightings::add_call(CallRole role, const CallPath& path, Machine& machine) {
  RuntimeState& runtime = machine.runtime;
  // The calls that pass a launch on to its stub fail only if the runtime does not work at all.
  Value result = Value::of(0);
  if (role == CallRole::get_kernel) {
    add_kernel(machine.argument(1), machine);
  } else if (role == CallRole::pop_launch) {
    for (const auto& [index, bytes] : {std::pair(0U, 12U), {1U, 12U}, {2U, 8U}, {3U, 8U}})
      machine.spoil(machine.argument(index), Value::of(bytes));
    runtime.is_in_stub = true;
  } else if (role == CallRole::launch && runtime.is_in_stub) {
    add_kernel(machine.argument(0), machine);
    runtime.is_in_stub = false;
  } else if (role == CallRole::launch_by_handle) {
    runtime.pushed.clear();
    runtime.is_in_stub = false;
  } else if (role == CallRole::register_kernel) {
    registered[machine.argument(1).number().value_or(0)] = machine.argument(3).number().value_or(0);
  } else if (is_launch_call(role)) {
    Sighting sighting = launch_seen(role, machine);
    if (const auto known = all.find(path); known != all.end())
      sighting.values[Sighting::opt_in] = known->second.values[Sighting::opt_in];
    note(path, sighting);
    runtime.is_in_stub = false;
    if (role == CallRole::push_launch) {
      runtime.pushed = {path};
    } else {
      set_kernel(all.at(path), machine.argument(role == CallRole::launch_with_config ? 1 : 0),
                 machine);
      result = Value();
    }
  } else if (role == CallRole::set_attribute) {
    Sighting sighting{role};
    const Value kernel = machine.argument(0);
    const Value attribute = sighting.values[Sighting::attribute] = machine.argument(1).part(4);
    const Value amount = sighting.values[Sighting::amount] = machine.argument(2).part(4);
    note(path, sighting);
    set_kernel(all.at(path), kernel, machine);
    if (attribute.number().value_or(dynamic_shared_attribute) == dynamic_shared_attribute) {
      if (!kernel.number()) runtime.opt_ins.clear();
      runtime.opt_ins.erase(kernel.bits);
      if (kernel.number() && attribute.number() && amount.number())
        runtime.opt_ins[kernel.bits] = amount.bits;
    }
    result = Value::unknown(taint::opt_in);
  } else {
    if (role == CallRole::ask_for_kernel) {
      note(path, {role});
      set_kernel(all.at(path), machine.argument(1), machine);
    }
    result = apply_to_memory(role, machine);
  }
  machine.end_call(result);
}

}  // namespace cuda_budget
