// The inputs of a module joined by name, as the linker joins them, with the result laid over them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "figures/module_source.hpp"

namespace cuda_budget {

/// A function, or a junction that leads from all calls through a pointer of one prototype to all
/// functions that such a pointer can hold.
struct Node {
  const Function* input = nullptr;   ///< as it was compiled
  const Function* linked = nullptr;  ///< as it is in the result
  const Unit* unit = nullptr;
  std::vector<Index> calls;
  std::vector<Index> variables;  ///< into Program::data

  [[nodiscard]] bool is_junction() const { return input == nullptr && linked == nullptr; }
  [[nodiscard]] const Function& function() const { return linked != nullptr ? *linked : *input; }
};

struct Datum {
  const Variable* variable = nullptr;
  const Unit* unit = nullptr;
  Index input = 0;
  bool duplicate = false;  ///< another copy has the name
  bool held_by_data = false;
};

class Program {
 public:
  explicit Program(const ModuleSource& source);

  [[nodiscard]] const ModuleSource& source() const { return *source_; }
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  /// Every variable that an input defines, in link order.
  [[nodiscard]] const std::vector<Datum>& data() const { return data_; }
  /// Whether every reference to a variable is known.
  [[nodiscard]] bool knows_references() const;
  /// The unit that defines a symbol of the result. Null if none can be shown to.
  [[nodiscard]] const Unit* unit_of(std::string_view mangled) const;
  [[nodiscard]] Origin origin(const Unit* unit) const;
  /// Marks every node that `roots` lead to, themselves included.
  [[nodiscard]] std::vector<bool> reached_from(std::vector<Index> roots) const;

 private:
  using Table = std::vector<std::optional<Index>>;
  Table define_functions(const LinkInput& input);
  Table define_variables(const LinkInput& input, Index position);
  void connect(const Image& image, Table& functions, Table& variables);
  void match_with_result(const Image& result);
  void add_junctions();

  const ModuleSource* source_;
  std::vector<Node> nodes_;
  std::vector<Datum> data_;
  std::unordered_map<std::string_view, Index> function_names_;
  std::unordered_map<std::string_view, Index> variable_names_;
  std::unordered_map<std::string_view, const Unit*> host_names_;
};

}  // namespace cuda_budget
