// A host ELF file as it would lie in memory. An object is linked in thought: its sections and its
// undefined symbols get addresses, and its relocations are applied. So the code that reads launches
// need not tell an object from a program.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "binary/host/elf_file.hpp"

namespace cuda_budget {

using Address = std::uint64_t;

enum class Processor : std::uint8_t { x86_64, aarch64 };

struct HostFunction {
  std::string_view name;
  Address start = 0;
  std::uint64_t size = 0;    ///< It is 0 for a function of another file.
  bool is_exported = false;  ///< Code that is not in this file may call this very copy.
};

class HostImage {
 public:
  /// Returns nothing for a file of another processor, or one that has no symbols.
  static std::optional<HostImage> of(std::string_view bytes);

  [[nodiscard]] Processor processor() const { return processor_; }
  [[nodiscard]] const std::map<Address, HostFunction>& functions() const { return functions_; }
  /// Returns the function that a call of this address reaches, also through the linker's stubs.
  [[nodiscard]] const HostFunction* function_at(Address address) const;
  [[nodiscard]] const HostFunction* function_around(Address address) const;
  /// Returns the address of each direct call of the function, and of each jump to it.
  [[nodiscard]] std::vector<Address> calls_of(const HostFunction& function) const;

  /// Returns the bytes from `address` to the end of its section, if that holds code.
  [[nodiscard]] std::string_view code_at(Address address) const;
  /// Returns a little-endian number from memory that the program cannot write.
  [[nodiscard]] std::optional<std::uint64_t> constant_at(Address address, unsigned size) const;
  /// Returns the name of the section and the offset in it.
  [[nodiscard]] std::pair<std::string_view, std::uint64_t> place_of(Address address) const;

 private:
  struct Segment {
    std::string_view name;
    std::string_view stored;
    std::string relocated = {};  ///< It stands in for `stored`, unless it is empty.
    bool is_code = false;
    [[nodiscard]] std::string_view bytes() const { return relocated.empty() ? stored : relocated; }
  };
  class Loader;

  [[nodiscard]] const std::pair<const Address, Segment>* segment_at(Address address) const;
  void find_stubs(Address start, const Segment& segment);
  void find_calls(Address start, std::string_view code);
  void add_call(Address from, Address to);

  Processor processor_ = Processor::x86_64;
  std::map<Address, Segment> segments_;
  std::map<Address, HostFunction> functions_;
  std::unordered_map<Address, Address> pointers_;  ///< What the loader writes, and where.
  std::unordered_map<Address, Address> stubs_;
  std::unordered_multimap<Address, Address> calls_;  ///< By the function that is called.
};

}  // namespace cuda_budget
