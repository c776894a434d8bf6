// The field names of a diff. stored/fields.hpp says how these lists work.
#pragma once

#include "model/snapshot.hpp"
#include "stored/fields.hpp"
#include "stored/size_fields.hpp"

namespace cuda_budget::stored {

template <>
inline constexpr bool spread<Diff> = true;
template <>
inline constexpr bool spread<ModuleChange> = true;

void fields(auto& v, Is<FigureChange> auto& x) {
  v("resource", x.resource);
  v("before", x.before);
  v("after", x.after);
}

void fields(auto& v, Is<SymbolChange> auto& x) {
  v("name", x.name);
  v("resource", x.resource);
  v("change", x.change);
  v("copies_before", x.copies_before);
  v("copies_after", x.copies_after);
  v("bytes_before", x.bytes_before);
  v("bytes_after", x.bytes_after);
  v("new_sources", x.new_sources);
  v.sparse("source", x.source);
}

void fields(auto& v, Is<ModuleChange> auto& x) {
  v.or_empty("module", x.module);
  v("part", x.part);
  v("arch", x.arch);
  v("change", x.change);
  v("figures", x.figures);
  v("symbols", x.symbols);
  v.sparse("was", x.was);
}

void fields(auto& v, Is<KernelChange> auto& x) {
  v("name", x.name);
  v("signature", x.signature);
  v("source", x.source);
  v.or_empty("module", x.module);
  v("mangled", x.mangled);
  v("arch", x.arch);
  v("change", x.change);
  v("figures", x.figures);
  v.sparse("was", x.was);
}

void fields(auto& v, Is<Diff> auto& x) {
  v("before", x.before);
  v("after", x.after);
  v.or_empty("toolkit_before", x.toolkit_before);
  v.or_empty("toolkit_after", x.toolkit_after);
  v("modules", x.modules);
  v("kernels", x.kernels);
  v.sparse("other_code", x.other_code);
  v.sparse("new_archs", x.new_archs);
  v.sparse("size", x.size);
}

}  // namespace cuda_budget::stored
