#include "launches/launch_reader.hpp"

#include <algorithm>

#include "launches/interpreter.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

bool is_from_caller(const Value& value) {
  return !value.number() && (value.taints & taint::argument) != 0;
}

bool lacks_kernel(const Sighting& sighting) {
  return sighting.has_unknown_kernel || sighting.kernels.empty();
}

/// The x of a grid nearly always comes from outside, and is nearly never wrong.
bool needs_callers(const Sighting& sighting) {
  return (lacks_kernel(sighting) && (sighting.kernel_taints & taint::argument) != 0) ||
         std::any_of(sighting.values.begin() + 1, sighting.values.end(), is_from_caller);
}

std::ptrdiff_t known_in(const Sighting& sighting) {
  return (lacks_kernel(sighting) ? 0 : 1) +
         std::ranges::count_if(sighting.values,
                               [](const Value& value) { return value.number().has_value(); });
}

Extents extents_in(const Sighting& sighting, std::size_t field) {
  return {sighting.values.at(field).number(), sighting.values.at(field + 1).number(),
          sighting.values.at(field + 2).number()};
}

/// The numbers are those of `cudaFuncAttribute`.
OptIns opt_ins_of(const Sighting& sighting) {
  const std::optional<Size> attribute = sighting.values[Sighting::attribute].number();
  const std::optional<Size> amount = sighting.values[Sighting::amount].number();
  return {attribute == 8U ? amount : std::nullopt, !attribute || (attribute == 8U && !amount),
          attribute.value_or(14) == 14 && amount != 0U,
          attribute.value_or(11) >= 11 && attribute.value_or(11) <= 13};
}

class LaunchReader {
 public:
  LaunchReader(const HostImage& image, const std::function<bool(std::string_view)>& is_kernel)
      : image_(&image), is_kernel_(&is_kernel), callees_{[this](const HostFunction& function) {
          return (*is_kernel_)(function.name) || registered().contains(function.start);
        }} {}

  HostLaunches read() && {
    const std::map<Address, CallRole> sites = find_sites();
    if (sites.empty()) return std::move(result_);
    Decoder decoder(*image_);
    std::set<CallPath> paths;
    for (const auto& [site, role] : sites) paths.insert({site});
    constexpr int most_wrappers = 5;
    for (int depth = 0; depth <= most_wrappers && !paths.empty(); ++depth)
      paths = read_level(paths, decoder, depth < most_wrappers);
    for (const auto& [site, role] : sites) add(chosen({site}), role);
    return std::move(result_);
  }

 private:
  using Seen = std::pair<CallPath, const Sighting*>;  ///< It is null for a call that was not read.

  /// A stub is not named like its kernel if that has a lambda or a static among its template's
  /// arguments. The code that registers the two with the runtime then tells which go together.
  const std::map<Address, Address>& registered() {
    if (registered_) return *registered_;
    std::set<const HostFunction*> callers;
    for (const auto& [start, function] : image_->functions()) {
      if (role_of_call(function.name) != CallRole::register_kernel) continue;
      for (const Address site : image_->calls_of(function))
        callers.insert(image_->function_around(site));
    }
    callers.erase(nullptr);
    Decoder decoder(*image_);
    const Callees none{[](const HostFunction&) { return false; }};
    std::map<Address, Address> all;
    for (const HostFunction* caller : callers) {
      if (auto sightings = interpret(*caller, *image_, decoder, none))
        all.merge(sightings->registered);
    }
    return registered_.emplace(std::move(all));
  }

  std::string kernel_of(const HostFunction& stub) {
    if ((*is_kernel_)(stub.name) || !registered().contains(stub.start))
      return std::string(stub.name);
    std::string name;
    for (Address at = registered().at(stub.start); image_->constant_at(at, 1) > 0U; ++at)
      name += static_cast<char>(image_->constant_at(at, 1).value_or(0));
    return name;
  }

  std::map<Address, CallRole> find_sites() {
    std::map<Address, CallRole> sites;
    std::set<const HostFunction*> pushing;
    std::vector<const HostFunction*> asking;
    for (const auto& [start, function] : image_->functions()) {
      const CallRole role = role_of_call(function.name);
      if (role == CallRole::unknown || role > CallRole::ask_for_kernel) continue;
      for (const Address site : image_->calls_of(function)) {
        const HostFunction* caller = image_->function_around(site);
        // A program that links the CUDA runtime statically also has the calls that the runtime
        // makes.
        if (caller != nullptr && role_of_call(caller->name) == CallRole::launch_by_handle) continue;
        if (role == CallRole::pop_launch) stubs_.insert(caller);
        if (role == CallRole::push_launch) pushing.insert(caller);
        if (role >= CallRole::ask_for_gpu) asking.push_back(caller);
        if (role == CallRole::set_attribute_by_driver) add_unknown(CallRole::set_attribute);
        if (is_launch_call(role) || role == CallRole::set_attribute ||
            function.name == "cudaFuncGetAttributes")
          sites[site] = role;
        result_.asks_for_gpu |= role == CallRole::ask_for_gpu;
      }
    }
    // An optimised `<<<>>>` has its stub inside it.
    inlining_stubs_ = stubs_;
    std::erase_if(stubs_, [&](const HostFunction* stub) { return pushing.contains(stub); });
    std::erase_if(sites, [&](const auto& site) {
      return stubs_.contains(image_->function_around(site.first));
    });
    add_callers_that_ask(std::move(asking));
    return sites;
  }

  void add_callers_that_ask(std::vector<const HostFunction*> asking) {
    while (!asking.empty()) {
      const HostFunction* function = asking.back();
      asking.pop_back();
      if (function == nullptr || !callees_.asking.insert(function->start).second) continue;
      for (const Address site : image_->calls_of(*function))
        asking.push_back(image_->function_around(site));
    }
  }

  /// GCC may have moved the call to a part that has a symbol of its own.
  const HostFunction* owner_of(Address site) {
    const HostFunction* part = image_->function_around(site);
    const std::size_t cold = part != nullptr ? part->name.find(".cold") : std::string_view::npos;
    if (cold == std::string_view::npos) return part;
    if (by_name_.empty()) {
      for (const auto& [start, function] : image_->functions()) by_name_[function.name] = &function;
    }
    return by_name_[part->name.substr(0, cold)];
  }

  /// Reads the functions in which the paths start, and returns the paths through their callers.
  std::set<CallPath> read_level(const std::set<CallPath>& paths, Decoder& decoder, bool goes_on) {
    constexpr std::uint64_t largest_wrapper = 8192;
    constexpr std::size_t most_paths = 100'000;
    std::map<const HostFunction*, std::vector<CallPath>> by_function;
    for (const CallPath& path : paths) by_function[owner_of(path.front())].push_back(path);
    std::set<CallPath> longer;
    for (const auto& [function, own] : by_function) {
      const auto sightings =
          function != nullptr ? interpret(*function, *image_, decoder, callees_) : std::nullopt;
      if (!sightings) continue;
      for (const CallPath& path : own) {
        const auto found = sightings->all.find(path);
        if (found == sightings->all.end()) continue;
        seen_[path] = found->second;
        if (!goes_on || !needs_callers(found->second) || function->size > largest_wrapper ||
            seen_.size() + longer.size() > most_paths)
          continue;
        callees_.wrappers.insert(function->start);
        for (const Address site : image_->calls_of(*function)) {
          std::vector<CallPath>& callers = callers_[path];
          if (stubs_.contains(image_->function_around(site))) continue;
          CallPath& through = callers.emplace_back(path);
          through.insert(through.begin(), site);
          longer.insert(through);
        }
      }
    }
    return longer;
  }

  /// Returns the call as its callers make it, if any of them knows more of it.
  std::vector<Seen> chosen(const CallPath& path) {
    const auto own = seen_.find(path);
    if (own == seen_.end()) return {{path, nullptr}};
    const Sighting& alone = own->second;
    const auto callers = callers_.find(path);
    if (callers == callers_.end()) return {{path, &alone}};
    std::vector<Seen> all;
    for (const CallPath& caller : callers->second) append(all, chosen(caller));
    const bool knows_more = std::ranges::any_of(all, [&](const Seen& each) {
      return each.second != nullptr && known_in(*each.second) > known_in(alone);
    });
    if (!knows_more && !lacks_kernel(alone)) return {{path, &alone}};
    const HostFunction* wrapper = owner_of(path.front());
    if (alone.role == CallRole::set_attribute && wrapper != nullptr && wrapper->is_exported)
      all.emplace_back(path, &alone);
    // What was not read through one caller is still as certain as the wrapper alone makes it.
    for (Seen& each : all) {
      if (each.second == nullptr && alone.role == CallRole::set_attribute) each.second = &alone;
    }
    return all;
  }

  void add_unknown(CallRole role) {
    if (role == CallRole::set_attribute) merge(result_.opt_ins[""], {{}, true, true, true});
    if (role == CallRole::ask_for_kernel) result_.asked_about.insert("");
  }

  void add(const std::vector<Seen>& calls, CallRole role) {
    for (const auto& [path, sighting] : calls) {
      // The launch in a stub belongs to a `<<<>>>`, and is not seen by itself.
      const bool is_of_stub = role == CallRole::launch &&
                              inlining_stubs_.contains(image_->function_around(path.front()));
      if (sighting == nullptr) {
        add_unknown(role);
        result_.unread += is_launch_call(role) && !is_of_stub ? 1U : 0U;
        continue;
      }
      Words kernels;
      for (const Address kernel :
           lacks_kernel(*sighting) ? std::set<Address>{0} : sighting->kernels) {
        const HostFunction* stub = image_->function_at(kernel);
        kernels.push_back(stub != nullptr ? kernel_of(*stub) : "");
      }
      for (const std::string& kernel : kernels) {
        if (role == CallRole::set_attribute) merge(result_.opt_ins[kernel], opt_ins_of(*sighting));
        if (role == CallRole::ask_for_kernel) result_.asked_about.insert(kernel);
        if (is_launch_call(role)) result_.launches.emplace_back(kernel, launch_of(path, *sighting));
      }
    }
  }

  Launch launch_of(const CallPath& path, const Sighting& sighting) {
    const auto& values = sighting.values;
    Launch launch;
    launch.grid = extents_in(sighting, Sighting::grid);
    launch.block = extents_in(sighting, Sighting::block);
    launch.dynamic_shared = values[Sighting::shared].number();
    if (values[Sighting::cluster].number() != 0U)
      launch.cluster = extents_in(sighting, Sighting::cluster);
    launch.is_cooperative = values[Sighting::cooperative].number().value_or(0) != 0;
    launch.opt_ins.dynamic_shared = values[Sighting::opt_in].number();
    launch.opt_ins.may_allow_any_shared = launch.opt_ins.may_allow_large_clusters =
        values[Sighting::other_attributes].number() != 0U;
    launch.follows_a_choice = (sighting.branched_on & taint::gpu) != 0;
    launch.tests_its_opt_in = (sighting.branched_on & taint::opt_in) != 0;
    if (const HostFunction* function = owner_of(path.front())) launch.function = function->name;
    for (const Address call : path) {
      const auto [section, offset] = image_->place_of(call);
      launch.calls.insert(launch.calls.begin(), {{}, {}, std::string(section), offset});
    }
    return launch;
  }

  const HostImage* image_;
  const std::function<bool(std::string_view)>* is_kernel_;
  std::optional<std::map<Address, Address>> registered_;
  Callees callees_;
  std::set<const HostFunction*> stubs_;
  std::set<const HostFunction*> inlining_stubs_;
  std::map<std::string_view, const HostFunction*> by_name_;
  std::map<CallPath, Sighting> seen_;
  std::map<CallPath, std::vector<CallPath>> callers_;
  HostLaunches result_;
};

}  // namespace

void merge(OptIns& all, const OptIns& more) {
  all.dynamic_shared = std::max(all.dynamic_shared, more.dynamic_shared);
  all.may_allow_any_shared |= more.may_allow_any_shared;
  all.may_allow_large_clusters |= more.may_allow_large_clusters;
  all.may_set_cluster |= more.may_set_cluster;
}

std::optional<HostLaunches> read_launches(std::string_view bytes,
                                          const std::function<bool(std::string_view)>& is_kernel) {
  const std::optional<HostImage> image = HostImage::of(bytes);
  return image ? std::optional(LaunchReader(*image, is_kernel).read()) : std::nullopt;
}

}  // namespace cuda_budget
