#include "figures/banks.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "figures/bank_layout.hpp"
#include "figures/references.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

/// Corrects the guessed alignments of one section's pieces where its gaps prove them too small.
void fit_alignments(std::span<BankPiece> pieces, const Extent& section) {
  Size end = 0;
  Size largest = 1;
  for (BankPiece& piece : pieces) {
    if (round_up(end, piece.align) != piece.offset) {
      piece.align = Size{1} << std::countr_zero(piece.offset | section.align);
    }
    end = piece.offset + piece.size;
    largest = std::max(largest, piece.align);
  }
  if (!pieces.empty() && largest < section.align) pieces.front().align = section.align;
}

class BankBuilder {
 public:
  BankBuilder(const Program& program, Space space)
      : program_(&program),
        source_(&program.source()),
        space_(space),
        readers_(readers_by_datum(program, space)) {
    collect_pieces();
  }

  Bank build() && {
    if (source_->result == nullptr) {
      add_layout(space_ == Space::constant ? reconciled_layout() : concatenate(inputs_));
      if (const auto total = linker_total(); total && total != bank_.used) admit_mismatch(*total);
    } else if (const BankLayout layout = concatenate(inputs_); matches_result(layout)) {
      add_layout(layout);
    } else {
      add_result();
    }
    if (source_->result != nullptr) add_lines_of(*source_->result);
    bank_.inputs = std::make_shared<BankInputs>(std::move(inputs_));
    return std::move(bank_);
  }

 private:
  void collect_pieces() {
    const auto& data = program_->data();
    for (Index i = 0; i < data.size(); ++i) {
      if (data[i].variable->space == space_) data_.push_back(i);
    }
    std::ranges::stable_sort(
        data_, {}, [&](Index i) { return std::pair(data[i].input, data[i].variable->offset); });
    for (const LinkInput& input : source_->inputs) {
      inputs_.sections.push_back(input.image->extent(space_));
    }
    for (const Index i : data_) {
      const Variable& variable = *data[i].variable;
      inputs_.pieces.push_back({data[i].input, variable.offset, variable.size, variable.align,
                                variable.binding, data[i].duplicate});
    }
    link_duplicates();
    for (auto begin = inputs_.pieces.begin(); begin != inputs_.pieces.end();) {
      const auto end = std::find_if(begin, inputs_.pieces.end(),
                                    [&](auto& piece) { return piece.section != begin->section; });
      fit_alignments({begin, end}, inputs_.sections[begin->section]);
      begin = end;
    }
    inputs_.can_pack = space_ == Space::constant && !source_->self_contained() &&
                       std::ranges::none_of(source_->inputs, [](const LinkInput& input) {
                         return input.unit != nullptr && !input.unit->origin.toolkit &&
                                toolkit_before(input.image->toolkit, {12, 4});
                       });
  }

  void link_duplicates() {
    std::unordered_map<std::string_view, Index> originals;
    const auto name = [&](Index i) -> std::string_view {
      return program_->data()[data_[i]].variable->mangled;
    };
    for (Index i = 0; i < data_.size(); ++i) {
      if (!inputs_.pieces[i].duplicate) originals[name(i)] = i;
    }
    for (Index i = 0; i < data_.size(); ++i) {
      if (inputs_.pieces[i].duplicate) inputs_.pieces[i].original = originals[name(i)];
    }
  }

  [[nodiscard]] std::optional<Size> linker_total() const {
    for (const ToolchainMessage& message : source_->messages) {
      if (space_ == Space::constant && message.resource == Resource::cmem) return message.used;
    }
    return std::nullopt;
  }

  /// The linker's error gives only a total. Of the layouts that it may have used, take the one with
  /// that total.
  BankLayout reconciled_layout() {
    const auto total = linker_total();
    BankLayout predicted = predict_link(inputs_);
    if (source_->linker_crashed && predicted.size <= hardware::constant_bank) {
      return concatenate(inputs_);  // It crashed while packing this.
    }
    if (!total || predicted.size == total) return predicted;
    for (BankLayout layout : {concatenate(inputs_), pack(inputs_)}) {
      inputs_.can_pack = layout.packed;
      if (layout.size == total) return layout;
    }
    const std::vector<bool> kept = kept_by_host_information(*program_);
    for (std::size_t i = 0; i < data_.size(); ++i) {
      inputs_.pieces[i].dropped_when_packed = !kept[data_[i]];
    }
    const BankLayout pruned = pack(inputs_);
    return predicted.size <= *total || pruned.size > *total ? predicted : pruned;
  }

  /// The linker's total stands. If the rows exceed it they are no account of it, and are withdrawn.
  void admit_mismatch(Size total) {
    if (total < bank_.used) bank_ = {};
    bank_.unattributed += total - bank_.used.value_or(0);
    bank_.used = total;
  }

  [[nodiscard]] bool matches_result(const BankLayout& layout) const {
    if (layout.size != source_->result->extent(space_).size) return false;
    std::set<std::pair<std::string_view, Size>> expected;
    for (std::size_t i = 0; i < data_.size(); ++i) {
      expected.emplace(program_->data()[data_[i]].variable->mangled, layout.offsets[i].value_or(0));
    }
    return std::ranges::all_of(source_->result->variables, [&](const Variable& variable) {
      return !variable.defined || variable.space != space_ ||
             expected.contains({variable.mangled, variable.offset});
    });
  }

  Symbol& add_symbol(const Variable& variable, const Unit* unit, Size offset) {
    Symbol& symbol = bank_.symbols.emplace_back();
    symbol.name = readable(variable.mangled).name;
    symbol.mangled = variable.mangled;
    symbol.bytes = variable.size;
    symbol.folder_bytes = variable.folder_bytes;
    symbol.offset = offset;
    symbol.origin = program_->origin(unit);
    symbol.origin.toolkit |= is_toolkit_name(variable.mangled);
    symbol.linkage = variable.binding;
    symbol.declared_at = variable.declared_at;
    return symbol;
  }

  Symbol& add_piece(std::size_t piece, Size offset) {
    const Datum& datum = program_->data()[data_[piece]];
    Symbol& symbol = add_symbol(*datum.variable, datum.unit, offset);
    symbol.dead = datum.duplicate;
    symbol.piece = static_cast<Index>(piece);
    if (program_->knows_references()) symbol.read_by = readers_[data_[piece]];
    return symbol;
  }

  void add_layout(const BankLayout& layout) {
    for (std::size_t i = 0; i < data_.size(); ++i) {
      if (const auto offset = layout.offsets[i]) add_piece(i, *offset);
    }
    Size widest = 8;
    for (const BankPiece& piece : inputs_.pieces) widest = std::max(widest, piece.align);
    for (const Extent& section : inputs_.sections) widest = std::max(widest, section.align);
    bank_.compacted = layout.packed;
    settle({layout.size, widest});
  }

  /// For a bank that is not simply its inputs end to end: whole programs, LTO, and packed links.
  void add_result() {
    std::unordered_map<std::string_view, std::vector<std::size_t>> waiting;
    for (std::size_t i = data_.size(); i-- > 0;) {
      inputs_.pieces[i].dropped_when_packed = true;
      if (!inputs_.pieces[i].duplicate) {
        waiting[program_->data()[data_[i]].variable->mangled].push_back(i);
      }
    }
    for (const Variable& variable : source_->result->variables) {
      if (!variable.defined || variable.space != space_) continue;
      auto& candidates = waiting[variable.mangled];
      const auto same_size =
          std::find_if(candidates.rbegin(), candidates.rend(),
                       [&](std::size_t i) { return inputs_.pieces[i].size == variable.size; });
      if (same_size == candidates.rend()) {
        add_symbol(variable, program_->unit_of(variable.mangled), variable.offset);
        continue;
      }
      add_piece(*same_size, variable.offset);
      inputs_.pieces[*same_size].dropped_when_packed = false;
      candidates.erase(std::prev(same_size.base()));
    }
    const Extent& extent = source_->result->extent(space_);
    bank_.compacted = inputs_.can_pack && concatenate(inputs_).size > hardware::constant_bank;
    if (!bank_.compacted && !source_->self_contained()) fill_gaps_with_duplicates(extent);
    settle({extent.size, std::max<Size>(extent.align, 8)});
    if (!bank_.compacted) describe_as_one_section(extent);
  }

  /// A whole program's debug information is in its cubin, not in the PTX that stands as its input.
  void add_lines_of(const Image& result) {
    std::unordered_map<std::string_view, const Variable*> declared;
    for (const Variable& variable : result.variables) {
      if (variable.declared_at) declared[variable.mangled] = &variable;
    }
    for (Symbol& symbol : bank_.symbols) {
      const auto found = declared.find(symbol.mangled);
      if (!symbol.declared_at && found != declared.end()) {
        symbol.declared_at = found->second->declared_at;
      }
    }
  }

  /// The host linker may have reordered the inputs that an executable keeps.
  void fill_gaps_with_duplicates(const Extent& extent) {
    std::ranges::stable_sort(bank_.symbols, {}, &Symbol::offset);
    std::vector<std::pair<Size, Size>> gaps;
    Size end = 0;
    for (const Symbol& symbol : bank_.symbols) {
      gaps.emplace_back(end, symbol.offset.value_or(0));
      end = std::max(end, symbol.offset.value_or(0) + symbol.bytes);
    }
    gaps.emplace_back(end, extent.size);
    std::vector<std::size_t> duplicates;
    for (std::size_t i = 0; i < data_.size(); ++i) {
      if (inputs_.pieces[i].duplicate) duplicates.push_back(i);
    }
    std::ranges::stable_sort(duplicates, std::greater{},
                             [&](std::size_t i) { return inputs_.pieces[i].size; });
    for (const std::size_t i : duplicates) {
      for (auto& [start, stop] : gaps) {
        const Size offset = round_up(start, inputs_.pieces[i].align);
        if (offset + inputs_.pieces[i].size > stop) continue;
        add_piece(i, offset);
        start = offset + inputs_.pieces[i].size;
        break;
      }
    }
  }

  /// Advice predicts the next build from `inputs_`, which must therefore be what made this bank.
  void describe_as_one_section(const Extent& extent) {
    BankInputs whole{{extent}, {}, false};
    for (Symbol& symbol : bank_.symbols) {
      const Size offset = symbol.offset.value_or(0);
      const Size align = symbol.piece
                             ? inputs_.pieces[*symbol.piece].align
                             : Size{1} << std::countr_zero(offset | symbol.bytes | extent.align);
      symbol.piece = static_cast<Index>(whole.pieces.size());
      whole.pieces.push_back({0, offset, symbol.bytes, align, symbol.linkage, symbol.dead});
    }
    fit_alignments(whole.pieces, extent);
    inputs_ = std::move(whole);
  }

  /// Makes the rows add up. A gap narrower than the alignment is padding; others are unattributed.
  void settle(const Extent& extent) {
    std::ranges::stable_sort(bank_.symbols, {}, &Symbol::offset);
    Size end = 0;
    const auto pass_gap = [&](Size next) {
      if (next > end) {
        (next - end < extent.align ? bank_.padding : bank_.unattributed) += next - end;
      }
      end = std::max(end, next);
    };
    for (Symbol& symbol : bank_.symbols) {
      // nvlink can let equal constants share their bytes. Only the first then costs any.
      const Size offset = symbol.offset.value_or(0);
      if (offset < extent.size) pass_gap(offset);
      const Size stop = offset < extent.size ? std::min(offset + symbol.bytes, extent.size) : end;
      symbol.bytes = stop > end ? stop - end : 0;
      end += symbol.bytes;
    }
    pass_gap(extent.size);
    bank_.used = extent.size;
  }

  const Program* program_;
  const ModuleSource* source_;
  Space space_;
  std::vector<Words> readers_;
  std::vector<Index> data_;  ///< for each piece, its datum
  BankInputs inputs_;
  Bank bank_;
};

bool is_opaque(const ModuleSource& source) {
  return source.result == nullptr && std::ranges::any_of(source.inputs, [](const LinkInput& input) {
           return input.image->code == Code::lto;
         });
}

}  // namespace

Bank constant_bank(const Program& program) {
  const auto& messages = program.source().messages;
  const bool has_total =
      std::ranges::find(messages, Resource::cmem, &ToolchainMessage::resource) != messages.end();
  return is_opaque(program.source()) && !has_total ? Bank{}
                                                   : BankBuilder(program, Space::constant).build();
}

Bank global_bank(const Program& program) {
  const Image* result = program.source().result;
  // Tile IR has no constant bank, but it may have data of its own.
  if (is_opaque(program.source()) || (result != nullptr && result->code == Code::tile)) return {};
  Bank bank = BankBuilder(program, Space::initialised).build();
  Bank zeroed = BankBuilder(program, Space::zeroed).build();
  bank.used = bank.used.value_or(0) + zeroed.used.value_or(0);
  bank.padding += zeroed.padding;
  bank.unattributed += zeroed.unattributed;
  bank.symbols.insert(bank.symbols.end(), zeroed.symbols.begin(), zeroed.symbols.end());
  bank.inputs = nullptr;
  for (Symbol& symbol : bank.symbols) symbol.offset.reset();  // The two sections are loaded apart.
  return bank;
}

}  // namespace cuda_budget
