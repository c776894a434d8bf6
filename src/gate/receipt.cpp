// A receipt's first line holds our version, the verdict and its finality. Each other line is
// `<role> <state> <path>`, where the state is a checksum.
#include "gate/receipt.hpp"

#include <algorithm>

#include "os/console.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

std::string heading(Verdict verdict, Finality finality) {
  return formatted(CUDA_BUDGET_VERSION " {} {}\n", static_cast<int>(verdict),
                   static_cast<int>(finality));
}

std::string as_make_spells_it(const Path& file) {
  return replace_all(replace_all(replace_all(file.string(), " ", "\\ "), "#", "\\#"), "$", "$$");
}

}  // namespace

std::string state_of(const Path& file) { return checksum(file_state(file)); }

Receipt read_receipt(const Plan& plan) {
  const std::string text = is_file(plan.paths.receipt()) ? read_file(plan.paths.receipt()) : "";
  Receipt receipt;
  for (const Verdict verdict : {Verdict::pass, Verdict::warn, Verdict::fail}) {
    for (const Finality finality : {Finality::provisional, Finality::final}) {
      if (text.starts_with(heading(verdict, finality)) && text.ends_with("\nend\n"))
        receipt = {{}, verdict, finality, Current::verdict};
    }
  }
  std::vector<Path> own_files;
  for (const auto line : split(text, '\n')) {
    const std::string_view state = between(line, " ", " ").value_or("");
    const auto take = [&](std::string_view role, std::vector<Path>& files, Current if_changed) {
      if (!line.starts_with(role) || state.empty()) return;
      const Path& file = files.emplace_back(line.substr(role.size() + state.size() + 1));
      if (state_of(file) != state) receipt.current = std::min(receipt.current, if_changed);
    };
    take("input ", receipt.basis.inputs, Current::nothing);
    take("library ", receipt.basis.shared_libraries, Current::inputs);
    take("baseline ", receipt.basis.baselines, Current::figures);
    take("own ", own_files, Current::figures);
    if (line.starts_with("output ")) receipt.basis.output_state = state;
  }
  return receipt;
}

void write_receipt(const Plan& plan, const Receipt& receipt) {
  std::string text = heading(receipt.verdict, receipt.finality);
  const auto add = [&](std::string_view role, const std::vector<Path>& files) {
    for (const Path& file : files)
      text += formatted("{} {} {}\n", role, state_of(file), file.string());
  };
  add("input", receipt.basis.inputs);
  add("library", receipt.basis.shared_libraries);
  add("baseline", receipt.basis.baselines);
  add("own", {plan.paths.plan(), plan.paths.report()});
  if (receipt.basis.output_state) text += formatted("output {} \n", *receipt.basis.output_state);
  write_atomically(plan.paths.receipt(), text + "end\n");
}

bool is_checked(const Plan& plan) {
  const Receipt receipt = read_receipt(plan);
  return receipt.current == Current::verdict && receipt.finality == Finality::final &&
         receipt.verdict != Verdict::fail;
}

void write_stamp(const Plan& plan) {
  const Basis basis = read_receipt(plan).basis;
  std::string rule = as_make_spells_it(plan.paths.stamp()) + ":";
  const auto add = [&](const std::vector<Path>& files) {
    for (const Path& file : files) rule += " " + as_make_spells_it(file);
  };
  // The build itself leads from the inputs to the target's file, on which the stamp depends.
  add(basis.shared_libraries);
  add(basis.baselines);
  add({plan.mode == Mode::off ? plan.paths.plan() : plan.paths.receipt()});
  if (is_file(plan.paths.report())) add({plan.paths.report()});
  try {
    write_atomically(plan.paths.stamp_dependencies(), rule + "\n");
  } catch (const Error& error) {
    print_warning(error.what());
  }
  write_atomically(plan.paths.stamp(), "");
}

}  // namespace cuda_budget
