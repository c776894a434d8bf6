// What `cuda-budget size` shows, and the part of a diff that is about size.
#pragma once

#include "render/sections.hpp"

namespace cuda_budget {

struct SizeStyle {
  bool by_unpacked = false;  ///< Rows are ranked by their unpacked bytes, not their stored ones.
  bool full_names = false;
  bool mangled = false;
};

/// Each table adds up to the total: rows past `view.top` are summed into one.
Sections size_sections(const std::string& target, const DeviceSize& size, const View& view,
                       const SizeStyle& style);

Section size_change_section(const SizeDiff& diff, const View& view);

}  // namespace cuda_budget
