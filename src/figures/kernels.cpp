// Where there is a result, its figures stand and the call graph only says where they come from.
// Without one the graph gives them as nvlink would: the most registers, the deepest stack, and the
// sum of shared memory and literals.
#include "figures/kernels.hpp"

#include <algorithm>

#include "figures/call_graph.hpp"
#include "figures/occupancy.hpp"
#include "names/names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

const ReadableName& readable_name(const std::string& mangled, KnownNames& names) {
  const auto [entry, is_new] = names.try_emplace(mangled);
  if (is_new) entry->second = readable(mangled);
  return entry->second;
}

std::vector<std::vector<Index>> calls_of(const Program& program) {
  std::vector<std::vector<Index>> calls;
  for (const Node& node : program.nodes()) calls.push_back(node.calls);
  return calls;
}

/// The same calls, less those through a pointer.
std::vector<std::vector<Index>> direct_calls_of(const Program& program) {
  std::vector<std::vector<Index>> calls = calls_of(program);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (program.nodes()[i].is_junction()) calls[i].clear();
  }
  return calls;
}

/// They come from the run of ptxas that made the function's code.
const PerfWarnings& warnings_of(const Node& node) {
  return (node.input != nullptr && node.input->perf_warnings ? *node.input : node.function())
      .perf_warnings;
}

bool is_warned_of(const Node& node) {
  const PerfWarnings& warnings = warnings_of(node);
  return warnings && !warnings->empty();
}

/// Code from `-ewp` has its callees embedded before the link, and only that input has their spills.
const std::vector<EmbeddedCallee>& embedded_callees(const Node& node) {
  return (node.input != nullptr && !node.input->embedded.empty() ? *node.input : node.function())
      .embedded;
}

bool uses_alloca(const Node& node) {
  return (node.input != nullptr && node.input->uses_alloca) ||
         (node.linked != nullptr && node.linked->uses_alloca);
}

bool embeds_recursion(const Node& node) {
  return node.function().stack_unbounded && node.function().keeps_own_callees();
}

/// What a function needs by itself.
struct OwnFigures {
  std::optional<Size> registers = 0;
  std::optional<Size> frame = 0;
  std::optional<Size> literals = 0;
  std::optional<Spills> spills = Spills{};
};

OwnFigures own_figures(const Node& node, bool self_contained) {
  // In self-contained code, a function without a section of its own was inlined or embedded.
  if (node.is_junction() || (self_contained && node.linked == nullptr)) return {};
  const bool from_input =
      node.linked == nullptr || (!self_contained && node.input != nullptr && node.input->frame);
  const Function& function = from_input ? *node.input : *node.linked;
  OwnFigures own{function.registers, function.frame, function.literals, function.spills};
  if (!from_input && function.kernel) {
    own.registers = own.literals = std::nullopt;  // They hold the callees'.
  }
  if (!own.spills && own.frame == 0) own.spills = Spills{};  // Spills need a frame.
  return own;
}

class KernelAnalyser {
 public:
  KernelAnalyser(const Program& program, KnownNames& names)
      : program_(&program), names_(&names), source_(&program.source()), graph_(calls_of(program)) {
    std::vector<Size> registers;
    std::vector<Size> frames;
    std::vector<bool> notable;
    for (const Node& node : program.nodes()) {
      const OwnFigures& own = own_.emplace_back(own_figures(node, is_final_and_inlined()));
      registers.push_back(own.registers.value_or(0));
      frames.push_back(own.frame.value_or(0));
      notable.push_back(node.is_junction() || !own.registers || !own.frame || own.literals != 0 ||
                        own.spills != Spills{} || is_warned_of(node) ||
                        node.function().barriers > 0 || uses_alloca(node) ||
                        std::ranges::any_of(node.variables, [&](Index i) { return is_shared(i); }));
    }
    registers_ = graph_.heaviest_node(registers);
    stacks_ = graph_.heaviest_path(frames);
    follow_direct_cycles(frames);
    leads_to_notable_ = graph_.leads_to(notable);
  }

  Kernel analyse(Index index, ReadableName name) {
    const Node& node = program_->nodes()[index];
    Kernel kernel = identify(node, std::move(name));
    const std::vector<Index> reached = graph_.reach(index, leads_to_notable_);
    add_registers(kernel, index, reached);
    add_shared(kernel, node, reached);
    add_stack(kernel, index, reached);
    add_spills(kernel, node, reached);
    add_literals(kernel, node, reached);
    add_warnings(kernel, node, reached);
    kernel.code = (node.linked != nullptr ? *node.linked : node.function()).code;
    if (node.linked != nullptr && node.linked->code_digest != 0)
      kernel.code_digest = digest_of(index);
    apply_messages(kernel);
    if (const ArchLimits* limits = limits_of(source_->arch))
      set_block_and_occupancy(*limits, kernel);
    return kernel;
  }

 private:
  /// A cycle through a pointer may never happen, since any function of that type counts. So where a
  /// kernel also reaches a cycle of direct calls, its path leads to that one.
  void follow_direct_cycles(const std::vector<Size>& frames) {
    if (!is_among(true, stacks_.endless)) return;
    const Paths direct = CallGraph(direct_calls_of(*program_)).heaviest_path(frames);
    const Paths nearest = graph_.heaviest_node({direct.endless.begin(), direct.endless.end()});
    for (std::size_t i = 0; i < frames.size(); ++i) {
      if (nearest.total[i] > 0)
        stacks_.next[i] = direct.endless[i] ? direct.next[i] : nearest.next[i];
    }
  }

  std::uint32_t digest_of(Index kernel) {
    if (every_node_.empty()) every_node_.assign(own_.size(), true);
    std::uint32_t digest = 0;
    for (const Index i : graph_.reach(kernel, every_node_)) {
      if (const Function* code = program_->nodes()[i].linked) digest += code->code_digest;
    }
    return digest;
  }

  [[nodiscard]] bool is_final_and_inlined() const {
    return source_->self_contained() && source_->result != nullptr;
  }

  [[nodiscard]] bool is_shared(Index datum) const {
    const Variable& variable = *program_->data()[datum].variable;
    return variable.space == Space::shared && variable.size > 0;
  }

  template <class Member>
  [[nodiscard]] bool all_known(const std::vector<Index>& reached, Member member) const {
    return std::ranges::all_of(reached, [&](Index i) { return (own_[i].*member).has_value(); });
  }

  static std::optional<Location> declaration_of(const Node& node) {
    return node.input != nullptr && node.input->declared_at ? node.input->declared_at
                                                            : node.function().declared_at;
  }

  [[nodiscard]] Kernel identify(const Node& node, ReadableName name) const {
    const Function& function = node.function();
    Kernel kernel;
    kernel.name = std::move(name.name);
    kernel.signature = std::move(name.signature);
    kernel.mangled = function.mangled;
    kernel.code_checksum = function.code_checksum;
    kernel.origin = program_->origin(node.unit);
    kernel.declared_at = declaration_of(node);
    kernel.params = function.params;
    kernel.argument_sizes.reserve(function.arguments.size());
    for (const Argument& argument : function.arguments) {
      kernel.argument_sizes.push_back(argument.size);
    }
    kernel.barriers = function.barriers;
    kernel.register_cap = function.register_cap;
    kernel.launch_bound = function.launch_bound;
    kernel.required_threads = function.required_threads;
    if (const auto& cluster = function.cluster) {
      kernel.cluster = {cluster->at(0), cluster->at(1), cluster->at(2)};
      kernel.cluster_blocks = product_of(*kernel.cluster);
    }
    for (const Size registers : function.set_registers) kernel.roles.push_back({registers});
    kernel.tensor_share = function.tensor_share;
    kernel.tensor_columns = function.tensor_columns;
    kernel.only_traps = function.only_traps;
    return kernel;
  }

  [[nodiscard]] Share share_of(const std::string& mangled, const Unit* unit,
                               std::optional<Size> amount) const {
    Share share;
    share.name = readable_name(mangled, *names_).name;
    share.mangled = mangled;
    share.amount = amount;
    if (unit != nullptr) {
      share.source = unit->origin.source;
      share.object = unit->origin.object;
    }
    return share;
  }

  [[nodiscard]] Share share_of(Index index, std::optional<Size> amount) const {
    const Node& node = program_->nodes()[index];
    Share share = share_of(node.function().mangled, node.unit, amount);
    share.declared_at = declaration_of(node);
    return share;
  }

  template <class Member>
  [[nodiscard]] std::vector<Share> chain_of(const std::vector<Index>& path, Member amount) const {
    const auto& nodes = program_->nodes();
    std::vector<Share> chain;
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (i == most_shares && path.size() > 2 * most_shares) {
        chain.emplace_back().name = "(" + counted(path.size() - 2 * most_shares, "more call") + ")";
        i = path.size() - most_shares;
      }
      const Node& node = nodes[path[i]];
      if (node.is_junction()) continue;
      const bool inlined = is_final_and_inlined() && node.linked == nullptr;
      chain.push_back(share_of(path[i], inlined ? std::nullopt : own_[path[i]].*amount));
      if (i > 0 && nodes[path[i - 1]].is_junction()) {
        const bool in_vtable =
            node.function().in_vtable || (node.input != nullptr && node.input->in_vtable);
        chain.back().call = in_vtable ? CallKind::virtual_call : CallKind::indirect;
      }
    }
    return chain;
  }

  /// The largest shares of the reached functions, unless the kernel is the only one.
  template <class Amount>
  [[nodiscard]] std::vector<Index> contributors(std::vector<Index> reached, Amount amount) const {
    const Index kernel = reached.front();
    std::erase_if(reached, [&](Index i) { return amount(i) == 0; });
    if (reached.size() == 1 && reached.front() == kernel) return {};
    const auto kept =
        reached.begin() + static_cast<std::ptrdiff_t>(std::min(reached.size(), most_shares));
    std::partial_sort(reached.begin(), kept, reached.end(), [&](Index a, Index b) {
      return std::pair(amount(a).value_or(~Size{0}), b) >
             std::pair(amount(b).value_or(~Size{0}), a);
    });
    return {reached.begin(), kept};
  }

  void add_registers(Kernel& kernel, Index index, const std::vector<Index>& reached) const {
    const Node& node = program_->nodes()[index];
    if (node.linked != nullptr) {
      kernel.registers = node.linked->registers;
    } else if (all_known(reached, &OwnFigures::registers)) {
      kernel.registers = registers_.total[index];
    }
    for (const Index i : reached) {
      const Node& callee = program_->nodes()[i];
      if (node.linked == nullptr && !callee.is_junction()) {
        kernel.barriers = std::max(kernel.barriers, callee.function().barriers);
      }
    }
    if (registers_.next[index] && kernel.registers && *kernel.registers <= registers_.total[index])
      kernel.register_chain = chain_of(registers_.from(index), &OwnFigures::registers);
  }

  void add_shared(Kernel& kernel, const Node& node, const std::vector<Index>& reached) const {
    std::vector<std::pair<Index, Index>> uses;  // variable, and the first function found to use it
    for (const Index i : reached) {
      for (const Index datum : program_->nodes()[i].variables) {
        if (is_shared(datum)) uses.emplace_back(datum, i);
      }
    }
    const auto variable = [&](const auto& use) -> const Variable& {
      return *program_->data()[use.first].variable;
    };
    std::ranges::stable_sort(
        uses, {}, [&](const auto& use) { return std::pair(~variable(use).align, use.first); });
    uses.erase(
        std::unique(uses.begin(), uses.end(), [](auto& a, auto& b) { return a.first == b.first; }),
        uses.end());
    Size total = 0;
    for (const auto& use : uses) total = round_up(total, variable(use).align) + variable(use).size;
    kernel.shared = node.linked != nullptr && node.linked->shared ? *node.linked->shared : total;

    std::ranges::stable_sort(uses, std::greater{},
                             [&](const auto& use) { return variable(use).size; });
    uses.resize(std::min(uses.size(), most_shares));
    for (const auto& use : uses) {
      Share share =
          share_of(variable(use).mangled, program_->data()[use.first].unit, variable(use).size);
      share.declared_at = variable(use).declared_at;
      share.function =
          readable_name(program_->nodes()[use.second].function().mangled, *names_).name;
      kernel.shared_variables.push_back(std::move(share));
    }
  }

  /// Optimised whole-program code can record a stack of 0 for a kernel that recurses.
  [[nodiscard]] bool recorded_stack_may_be_low(const Node& node,
                                               const std::vector<Index>& reached) const {
    if (!node.linked->keeps_own_callees()) return false;
    if (node.input == nullptr || !program_->knows_references()) return true;  // No PTX to tell.
    // CUDA 12.4 also leaves out what is called through a pointer.
    const Toolkit& toolkit = source_->result->toolkit;
    return toolkit_before(toolkit, {12, 9}) && !toolkit_before(toolkit, {12, 1}) &&
           std::ranges::any_of(reached,
                               [&](Index i) { return program_->nodes()[i].is_junction(); });
  }

  void add_stack(Kernel& kernel, Index index, const std::vector<Index>& reached) const {
    const Node& node = program_->nodes()[index];
    const Function* linked = node.linked;
    const bool recorded = linked != nullptr && (linked->stack || linked->stack_unbounded);
    const bool recurses = recorded ? linked->stack_unbounded ||
                                         (linked->keeps_own_callees() && stacks_.endless[index])
                                   : stacks_.endless[index] || embeds_recursion(node);
    kernel.uses_alloca =
        std::ranges::any_of(reached, [&](Index i) { return uses_alloca(program_->nodes()[i]); });
    if (recurses || kernel.uses_alloca) {
      kernel.stack_state = StackState::unbounded;
    } else if (recorded) {
      kernel.stack = linked->stack;
      kernel.stack_state =
          recorded_stack_may_be_low(node, reached) ? StackState::may_be_low : StackState::exact;
    } else if (all_known(reached, &OwnFigures::frame)) {
      kernel.stack = stacks_.total[index];
      kernel.stack_state = StackState::exact;
    }
    if (stacks_.next[index] && recurses == stacks_.endless[index]) {
      std::vector<Index> path = stacks_.from(index);
      // A cycle that closes at a call through a pointer must still end in a function that repeats.
      const auto next = stacks_.next[path.back()];
      if (next && program_->nodes()[path.back()].is_junction()) path.push_back(*next);
      kernel.stack_path = chain_of(path, &OwnFigures::frame);
    }
  }

  void add_spills(Kernel& kernel, const Node& node, const std::vector<Index>& reached) const {
    const auto share_with = [](Share share, const std::optional<Spills>& spills) {
      if (spills) std::tie(share.amount, share.loads) = std::pair(spills->stores, spills->loads);
      return share;
    };
    std::optional<Spills> total = Spills{};
    const auto add = [&](const std::optional<Spills>& spills) {
      if (!spills) total.reset();
      if (total && spills) *total += *spills;
    };
    for (const Index i : reached) add(own_[i].spills);
    const auto stores = [&](Index i) {
      return own_[i].spills ? std::optional(own_[i].spills->stores) : std::nullopt;
    };
    for (const Index i : contributors(reached, stores)) {
      kernel.spill_functions.push_back(share_with(share_of(i, {}), own_[i].spills));
    }
    for (const EmbeddedCallee& callee : embedded_callees(node)) {
      // ptxas does not report on its own helpers. What they spill is in the kernel's figure.
      if (!callee.spills && is_toolkit_name(callee.mangled)) continue;
      add(callee.spills);
      if (!callee.spills || callee.spills->stores == 0 ||
          kernel.spill_functions.size() >= most_shares) {
        continue;
      }
      if (kernel.spill_functions.empty() && stores(reached.front()) != 0) {
        kernel.spill_functions.push_back(
            share_with(share_of(reached.front(), {}), own_[reached.front()].spills));
      }
      kernel.spill_functions.push_back(share_with(
          share_of(callee.mangled, program_->unit_of(callee.mangled), {}), callee.spills));
    }
    if (!total && kernel.stack == 0 && kernel.stack_state == StackState::exact) total = Spills{};
    if (total) {
      std::tie(kernel.spill_stores, kernel.spill_loads) = std::pair(total->stores, total->loads);
      if (total->doubtful_stores > 0)
        kernel.spill_stores_at_most = total->stores + total->doubtful_stores;
    }
  }

  void add_literals(Kernel& kernel, const Node& node, const std::vector<Index>& reached) const {
    if (node.linked != nullptr) {
      kernel.literals = node.linked->literals;
    } else if (all_known(reached, &OwnFigures::literals)) {
      Size total = 0;
      for (const Index i : reached) total += own_[i].literals.value_or(0);
      kernel.literals = total;
    }
    for (const Index i : contributors(
             reached, [&](Index n) { return std::optional(own_[n].literals.value_or(0)); })) {
      kernel.literal_functions.push_back(share_of(i, own_[i].literals));
    }
  }

  void add_warnings(Kernel& kernel, const Node& node, const std::vector<Index>& reached) const {
    kernel.perf_warnings = warnings_of(node);
    for (const Index i : reached) {
      const Node& callee = program_->nodes()[i];
      if (!kernel.perf_warnings || callee.is_junction() || !is_warned_of(callee)) continue;
      for (const PerfWarning& warning : warnings_of(callee).value_or(std::vector<PerfWarning>{})) {
        if (!is_among(warning, *kernel.perf_warnings)) kernel.perf_warnings->push_back(warning);
      }
    }
  }

  /// Where the toolchain has given a figure, it outranks the model.
  void apply_messages(Kernel& kernel) const {
    for (const ToolchainMessage& message : source_->messages) {
      if (!message.used || message.kernel != kernel.mangled) continue;
      if (message.resource == Resource::smem) kernel.shared = message.used;
      if (message.resource == Resource::stack && !kernel.stack) {
        std::tie(kernel.stack, kernel.stack_state) = std::pair(message.used, StackState::exact);
      }
      if (message.resource == Resource::regs) {
        kernel.registers = std::max(kernel.registers, message.used);
      }
    }
  }

  const Program* program_;
  KnownNames* names_;
  const ModuleSource* source_;
  CallGraph graph_;
  std::vector<OwnFigures> own_;
  Paths registers_;
  Paths stacks_;
  std::vector<bool> leads_to_notable_;
  std::vector<bool> every_node_;
};

}  // namespace

std::vector<Kernel> analyse_kernels(const Program& program, KnownNames& names) {
  struct Present {
    Index index;
    ReadableName name;
    std::optional<Location> source;
  };
  std::vector<Present> present;
  for (Index i = 0; i < program.nodes().size(); ++i) {
    const Node& node = program.nodes()[i];
    const bool dropped = program.source().result != nullptr && node.linked == nullptr;
    if (node.is_junction() || dropped || !node.function().kernel) continue;
    present.push_back({i, readable_name(node.function().mangled, names),
                       node.unit != nullptr ? node.unit->origin.source : std::nullopt});
  }
  // A Kernel is large, so the order is settled before any is made.
  std::ranges::sort(present, {}, [&](const Present& one) {
    return std::tie(one.name.name, one.name.signature, one.source,
                    program.nodes()[one.index].function().mangled);
  });
  KernelAnalyser analyser(program, names);
  std::vector<Kernel> kernels;
  kernels.reserve(present.size());
  for (Present& one : present) kernels.push_back(analyser.analyse(one.index, std::move(one.name)));
  return kernels;
}

}  // namespace cuda_budget
