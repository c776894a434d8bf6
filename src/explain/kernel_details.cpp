#include "explain/kernel_details.hpp"

#include <algorithm>

#include "figures/occupancy.hpp"
#include "names/names.hpp"
#include "stored/json.hpp"

namespace cuda_budget {
namespace {

using ColumnKind = Table::Kind;

std::string amount_cell(const std::optional<Size>& amount) {
  return amount ? commas(*amount) : "?";
}
Table chain_table(const std::vector<Share>& chain, const std::string& title, std::size_t most) {
  Table table{{{title, ColumnKind::number},
               {"call chain", Table::Kind::name},
               {"defined at", ColumnKind::location}},
              {}};
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (i == most / 2 && chain.size() > most) {
      table.rows.push_back({"", "-> ...", ""});
      i = chain.size() - most / 2;
    }
    const Share& step = chain[i];
    std::string name = (i == 0 ? "" : "-> ") + shortened(step.name);
    if (step.call != CallKind::direct) {
      name += step.call == CallKind::indirect ? " (indirect call)" : " (virtual call)";
    }
    table.rows.push_back({amount_cell(step.amount), name, to_text(place_of(step))});
  }
  return table;
}

/// Rows that add up to `total`, with what is left over under the name `rest`.
Table sum_table(const std::vector<Share>& shares, const std::string& title,
                std::optional<Size> total, const std::string& rest, std::size_t most) {
  Table table{{{"bytes", ColumnKind::number},
               {title, Table::Kind::name},
               {"defined at", ColumnKind::location}},
              {}};
  Size listed = 0;
  for (std::size_t i = 0; i < std::min(shares.size(), most); ++i) {
    const Share& share = shares[i];
    std::string name = shortened(share.name);
    if (share.function && !name.starts_with(*share.function + "::")) {
      name += " (used by " + shortened(*share.function) + ")";
    }
    if (share.loads) name += formatted(" ({} loaded back)", commas(*share.loads));
    table.rows.push_back({amount_cell(share.amount), name, to_text(place_of(share))});
    listed += share.amount.value_or(0);
  }
  if (shares.empty() || !total) return table;
  if (*total > listed) {
    table.rows.push_back({commas(*total - listed), shares.size() > most ? "(others)" : rest, ""});
  }
  if (*total < listed) {
    table.rows.push_back({"-" + commas(listed - *total), "(merged or optimised away)", ""});
  }
  table.rows.push_back({commas(*total), "total", ""});
  return table;
}

}  // namespace

std::optional<Location> place_of(const Share& share) {
  return share.declared_at ? share.declared_at : share.source;
}

std::vector<Share> arguments_of(const Kernel& kernel) {
  const Words types = parameter_types(kernel.signature);
  std::vector<Share> arguments(kernel.argument_sizes.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    arguments[i].name = formatted(
        "{}: {}", i + 1, types.size() == arguments.size() ? types[i] : "(type not recorded)");
    arguments[i].amount = kernel.argument_sizes[i];
  }
  std::ranges::stable_sort(arguments, std::greater{}, &Share::amount);
  return arguments;
}

Table kernel_table(const Kernel& kernel, Resource resource, std::size_t most) {
  if (resource == Resource::params) {
    return sum_table(arguments_of(kernel), "argument", kernel.params, "(alignment padding)", most);
  }
  const std::vector<Share>& shares = shares_of(kernel, resource);
  if (&shares == &kernel.register_chain) return chain_table(shares, "registers", most);
  if (&shares == &kernel.shared_variables) {
    return sum_table(shares, "shared variable", kernel.shared, "(padding and gaps)", most);
  }
  if (resource != Resource::stack) {
    return sum_table(shares, "function", figure_of(kernel, resource).value, "(others)", most);
  }
  Table table = chain_table(shares, "frame", most);
  if (!shares.empty() && kernel.stack) table.rows.push_back({commas(*kernel.stack), "total", ""});
  if (!shares.empty() && !kernel.stack && !kernel.uses_alloca) table.rows.back()[1] += " (again)";
  return table;
}

std::string describe_block(const Kernel& kernel) {
  if (!kernel.max_threads_per_block) return "largest block not measured";
  const std::string text = "largest block " + counted(*kernel.max_threads_per_block, "thread");
  return kernel.block_limited_by == Limiter::hardware
             ? text
             : formatted("{} ({})", text, name_of(kernel.block_limited_by));
}

std::string describe_occupancy(const Occupancy& occupancy) {
  std::string text = formatted("occupancy {} with blocks of {}", percent(occupancy.percent),
                               commas(occupancy.threads));
  if (!occupancy.next_percent) return text;
  Words shed;
  if (occupancy.shed_registers > 0) shed.push_back(counted(occupancy.shed_registers, "register"));
  if (occupancy.shed_shared > 0) {
    shed.push_back(counted(occupancy.shed_shared, "byte") + " of shared memory");
  }
  return formatted("{}; shed {} to reach {}", text, join(shed, " and "),
                   percent(*occupancy.next_percent));
}

std::string describe_least_change(const KernelCase& subject) {
  const Kernel& kernel = subject.kernel;
  const ArchLimits* limits = limits_of(subject.module.arch);
  const auto demand = demand_of(kernel, subject.violation.dynamic_shared);
  if (limits == nullptr || !demand || !kernel.occupancy) return {};
  const double wanted = subject.violation.limit.value_or(0);
  Occupancy step = occupancy_aiming_at(*limits, *demand, kernel.occupancy->threads, wanted);
  // Where no rule fixes the block size, another size may need a smaller change.
  const Inquiry& inquiry = subject.inquiry;
  if (!inquiry.most_registers || inquiry.most_shared != kernel.shared ||
      (step.next_percent && demand->registers - *inquiry.most_registers >= step.shed_registers)) {
    return describe_occupancy(step);
  }
  step.next_percent = wanted;
  step.shed_registers = demand->registers - *inquiry.most_registers;
  step.shed_shared = 0;
  return describe_occupancy(step) + " with another block size";
}

}  // namespace cuda_budget
