// With `-lrm narrow`, nvdisasm ends each line with a table that has one column for each register:
//
//                                          // |  # 0123456  |
//   /*0050*/  @P0 IMAD.WIDE R4, R4, R3 ;   // |  5 :: vx^   |
//
// `^` stands for a write, `v` a read and `x` both, which saves knowing the operands of every
// opcode. The `:` signs of live registers are not used, because they are wrong around predicated
// writes and embedded callees. lines/liveness.cpp works them out anew.
#include "compiler/disassembly.hpp"

#include <algorithm>
#include <map>

namespace cuda_budget {
namespace {

constexpr auto not_found = std::string_view::npos;

/// Removes the first word from `text`, and returns it.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t;"));
  text = trim(text.substr(word.size()));
  return word;
}

class ListingReader {
 public:
  MachineCode read(std::string_view listing) && {
    for (const std::string_view line : split(listing, '\n')) {
      const auto table = line.rfind("// |");
      const std::string_view text = trim(line.substr(0, std::min(table, line.rfind("// +"))));
      if (text.starts_with(".section") && !code_.instructions.empty()) break;
      read_line(text, table == not_found ? std::string_view{} : line.substr(table + 4));
    }
    if (code_.instructions.empty() || code_.routines.empty()) return {};
    end_routine();
    for (Instruction& instruction : code_.instructions) find_targets(instruction);
    return std::move(code_);
  }

 private:
  [[nodiscard]] Index next_index() const { return static_cast<Index>(code_.instructions.size()); }

  void end_routine() {
    if (code_.routines.empty()) return;
    code_.routines.back().end = next_index();
    if (code_.routines.back().first == next_index()) code_.routines.pop_back();
  }

  void read_line(std::string_view text, std::string_view table) {
    const std::string_view columns = table.substr(0, table.find('|'));
    if (text.starts_with("/*") && !code_.routines.empty()) {
      read_instruction(text, columns);
    } else if (text.empty() && contains(columns, "# ")) {
      first_column_ = columns.find("# ") + 2;
    } else if (text.starts_with(".L") && text.ends_with(':')) {
      labels_[text.substr(0, text.size() - 1)] = next_index();
    } else if (text.ends_with(':') && !text.starts_with('.')) {
      end_routine();
      code_.routines.push_back({std::string(text.substr(0, text.size() - 1)), next_index(), 0});
    }
  }

  void read_instruction(std::string_view text, std::string_view columns) {
    const std::string_view digits = between(text, "/*", "*/").value_or("");
    const auto address = parse_number("0x" + std::string(digits));
    if (!address) return;
    text = trim(text.substr(digits.size() + 4));
    // Before sm_70, braces enclose two instructions that issue together.
    if (text.starts_with('{')) take_word(text);
    Instruction& instruction = code_.instructions.emplace_back();
    instruction.address = *address;
    if (text.starts_with('@')) instruction.guard = take_word(text).substr(1);
    instruction.opcode = take_word(text);
    instruction.operands = trim(text.substr(0, text.rfind(';')));
    const std::string_view signs = columns.substr(std::min(first_column_, columns.size()));
    for (std::size_t i = 0; i < std::min(signs.size(), instruction.reads.size()); ++i) {
      if (signs[i] == 'v' || signs[i] == 'x') instruction.reads.set(i);
      if (signs[i] == '^' || signs[i] == 'x') instruction.writes.set(i);
    }
  }

  void find_targets(Instruction& instruction) const {
    const std::string_view operands = instruction.operands;
    for (auto at = operands.find(".L"); at != not_found; at = operands.find(".L", at + 2)) {
      std::size_t end = at + 2;
      while (end < operands.size() && is_name_char(operands[end])) ++end;
      const auto label = labels_.find(operands.substr(at, end - at));
      if (label != labels_.end() && label->second < next_index()) {
        instruction.targets.push_back(label->second);
      }
    }
  }

  MachineCode code_;
  std::map<std::string_view, Index> labels_;
  std::size_t first_column_ = not_found;
};

}  // namespace

Words disassembly_options(Index symbol) {
  return {"-c", "-lrm", "narrow", "-fun", std::to_string(symbol)};
}

MachineCode read_disassembly(std::string_view listing) { return ListingReader().read(listing); }

bool is_of_other_toolkit(std::string_view listing) {
  return contains(listing, "Old Elf to Std format");
}

void annotate(MachineCode& code, const std::vector<LineEntry>& lines,
              const std::vector<Size>& spill_addresses) {
  std::map<SourceChain, Index> places{{{}, 0}};
  auto next = lines.begin();
  Index chain = 0;
  for (Instruction& instruction : code.instructions) {
    for (; next != lines.end() && next->address <= instruction.address; ++next) {
      const auto [place, is_new] =
          places.try_emplace(next->chain, static_cast<Index>(code.chains.size()));
      if (is_new) code.chains.push_back(next->chain);
      chain = place->second;
    }
    instruction.chain = chain;
    instruction.spill = std::ranges::binary_search(spill_addresses, instruction.address);
  }
}

}  // namespace cuda_budget
