#include "explain/changes.hpp"

#include <algorithm>

#include "stored/json.hpp"

namespace cuda_budget {

std::string describe(const FigureChange& change) {
  const std::string range = formatted("{} to {}", to_text(change.before), to_text(change.after));
  const ResourceInfo& resource = info(change.resource);
  if (resource.scale == Scale::registers) return range + " registers";
  return formatted("{} {}{}", resource.noun, range,
                   resource.scale == Scale::bytes && change.after.value ? " bytes" : "");
}

std::string describe(const KernelChange& change) {
  Words parts;
  for (const FigureChange& figure : change.figures) {
    const Figure& known = change.change == Change::removed ? figure.before : figure.after;
    if (change.change == Change::changed) {
      parts.push_back(describe(figure));
    } else if (known.value != 0 && figure.resource != Resource::threads &&
               figure.resource != Resource::params && figure.resource != Resource::code) {
      parts.push_back(formatted("{} {}", info(figure.resource).noun, to_text(known)));
    }
  }
  return join(parts, "; ");
}

std::string describe(const SymbolChange& change) {
  // Namesakes of different sizes have no size in common.
  if (change.source && change.copies_before > 0 && change.copies_after > 0 &&
      std::max(change.copies_before, change.copies_after) > 1) {
    return formatted("those of its file had {} in all", counted(change.bytes_before, "byte"));
  }
  switch (change.change) {
    case Change::more_copies:
    case Change::fewer_copies: {
      const Size each_before = change.bytes_before / std::max<Size>(change.copies_before, 1);
      const Size each_after = change.bytes_after / std::max<Size>(change.copies_after, 1);
      const std::string copies = formatted("{}: {} to {}", name_of(change.change),
                                           change.copies_before, change.copies_after);
      return each_before == each_after ? copies
                                       : formatted("{}, each {} to {} bytes", copies,
                                                   commas(each_before), commas(each_after));
    }
    case Change::grown:
    case Change::shrunk:
      return formatted("{} from {}{}", name_of(change.change),
                       commas(change.bytes_before / std::max<Size>(change.copies_before, 1)),
                       change.copies_before > 1 ? " each" : "");
    case Change::added:
    case Change::removed:
    case Change::changed:
    case Change::newly_linked:
      break;
  }
  return std::string(name_of(change.change));
}

std::string signed_difference(Size before, Size after) {
  return after >= before ? "+" + commas(after - before) : "-" + commas(before - after);
}

std::optional<std::string> toolkit_change(const Diff& diff) {
  if (!diff.toolkit_before || !diff.toolkit_after || diff.toolkit_before == diff.toolkit_after) {
    return std::nullopt;
  }
  return formatted("the toolkit changed from CUDA {} to {}, which alone can change figures.",
                   to_text(diff.toolkit_before), to_text(diff.toolkit_after));
}

}  // namespace cuda_budget
