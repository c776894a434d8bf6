// Measures what an experiment built. No tool is run.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/module.hpp"

namespace cuda_budget {

/// A file that a tool wrote, and what the tool printed.
struct Product {
  std::string bytes;
  std::string log;
};

struct Products {
  /// For each file that was compiled again, a cubin or an object for LTO.
  std::vector<std::pair<UnitKey, Product>> units;
  Product linked;  ///< It is empty if there was no device link.
};

/// Returns the figures of the products, which stand in for parts of `built`.
Module measure_products(const Module& built, const Products& products);

}  // namespace cuda_budget
