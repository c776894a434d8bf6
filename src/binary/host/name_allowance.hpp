#pragma once

#include <string_view>

#include "binary/bytes.hpp"

namespace cuda_budget {

/// Entries may share one long name. This keeps the sum of all names in proportion to the file.
class NameAllowance {
 public:
  explicit NameAllowance(std::size_t file_size) : left_(file_size * 16 + limits::name_bytes) {}
  std::string_view take(std::string_view table, std::uint64_t offset) {
    const std::string_view name = string_at(table, offset);
    if (name.size() > left_) fail("damaged: its names add up to far more than the file");
    left_ -= name.size();
    return name;
  }

 private:
  std::size_t left_;
};

}  // namespace cuda_budget
