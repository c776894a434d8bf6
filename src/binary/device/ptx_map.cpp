// PTX is cut at the lines that start a top-level declaration. No directive that starts one occurs
// inside a function, so the text in between need not be parsed.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "binary/device/image_map.hpp"
#include "binary/device/ptx_lexer.hpp"

namespace cuda_budget {
namespace {

enum class Line : std::uint8_t { other, declaration, location, debug_table };

Line classify(std::string_view line) {
  static constexpr auto declarations = std::to_array<std::string_view>(
      {".visible", ".weak", ".extern", ".common", ".entry", ".func", ".global", ".const"});
  if (line.starts_with(".loc") && !line.starts_with(".local")) return Line::location;
  if (line.starts_with(".file") || line.starts_with(".section")) return Line::debug_table;
  const auto starts_line = [&](std::string_view word) { return line.starts_with(word); };
  return std::ranges::any_of(declarations, starts_line) ? Line::declaration : Line::other;
}

/// Reads `.visible .func (.param .b32 result) name(` and the like. Externals are owned by nobody.
std::optional<ByteOwner> owner_declared_by(std::string_view line) {
  OwnerKind kind = OwnerKind::variable;
  for (PtxLexer lexer(line); !lexer.done();) {
    const std::string_view token = lexer.take();
    if (token == ".extern") break;
    if (token == ".entry") kind = OwnerKind::kernel;
    if (token == ".func") kind = OwnerKind::function;
    if (token == "(") {
      lexer.skip_group("(", ")");
    } else if (!token.starts_with('.') && !is_digit(token.front())) {
      return ByteOwner{token, kind, {}};
    }
  }
  return std::nullopt;
}

class PtxMapper {
 public:
  explicit PtxMapper(std::string_view text) : text_(text) {}

  ImageMap map(char line_end) && {
    for (std::size_t at = 0; at < text_.size();) {
      const std::size_t end = std::min(text_.find(line_end, at), text_.size() - 1) + 1;
      std::size_t first = at;
      while (first + 1 < end && (text_[first] == '\t' || text_[first] == ' ')) ++first;
      if (text_[first] == '.') read_directive(text_.substr(first, end - first), at, end);
      at = end;
    }
    end_declaration(text_.size());
    return std::move(map_);
  }

 private:
  void read_directive(std::string_view line, std::size_t start, std::size_t end) {
    const Line kind = classify(line);
    if (kind == Line::location) {
      add_span(start, in_debug_table_);
      add_span(end, true);
    } else if (kind != Line::other) {
      end_declaration(start);
      in_debug_table_ = kind == Line::debug_table;
      owner_ = in_debug_table_ ? no_owner : index_of(owner_declared_by(line));
    }
  }

  /// A function may be declared first and defined later.
  Index index_of(const std::optional<ByteOwner>& owner) {
    if (!owner) return no_owner;
    const auto [place, is_new] =
        owners_.try_emplace(owner->mangled, static_cast<Index>(map_.owners.size()));
    if (is_new) map_.owners.push_back(*owner);
    return place->second;
  }

  void end_declaration(std::size_t end) {
    add_span(end, in_debug_table_);
    if (owner_ != no_owner) map_.owners[owner_].body = text_.substr(declared_, end - declared_);
    declared_ = end;
  }

  void add_span(std::size_t end, bool line_info) {
    if (end > mapped_) map_.spans.push_back({end - mapped_, ByteKind::ptx, owner_, line_info});
    mapped_ = end;
  }

  std::string_view text_;
  ImageMap map_;
  std::unordered_map<std::string_view, Index> owners_;
  Index owner_ = no_owner;
  bool in_debug_table_ = false;
  std::size_t declared_ = 0;  ///< Where the current declaration starts.
  std::size_t mapped_ = 0;    ///< Where the last span ends.
};

}  // namespace

ImageMap map_ptx(std::string_view text, char line_end) { return PtxMapper(text).map(line_end); }

}  // namespace cuda_budget
