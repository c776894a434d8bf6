// Edits that move data to another memory space.
#include "edits/candidate.hpp"

namespace cuda_budget {

CodeChanges shared_spilling(const EditScope& scope) {
  for (const auto& [file, function] : scope.functions()) {
    if (!file->has({function->start, function->name}, {"__global__"})) continue;
    const std::size_t brace = function->body.begin;
    const auto indentation = file->indentation_of(brace + 1);
    const std::string gap = indentation ? formatted("{}{}", file->line_end(), *indentation) : " ";
    const Edit edit = file->replacement(
        {brace, brace + 1}, "{" + gap + R"(asm volatile(".pragma \"enable_smem_spilling\";");)");
    return {{"the pragma enable_smem_spilling", "", {edit}}};
  }
  return {};
}

CodeChange out_of_constant_memory(const std::vector<const Outline*>& files, const std::string& name,
                                  const Location& declared_at) {
  CodeChange change{"__device__ in place of __constant__ for", name};
  bool has_definition = false;
  for (const Outline* file : files) {
    const TokenRange all{0, file->size()};
    for (std::size_t i = file->find(all, {"__constant__"}); i < all.end;
         i = file->find({i + 1, all.end}, {"__constant__"})) {
      const TokenRange head{file->statements_at(file->place_of(i).line.value_or(0)).begin,
                            file->find({i, all.end}, {"=", ";", "{"})};
      const std::size_t named = file->find({i, head.end}, {name});
      const bool defines = file->place_of(named) == declared_at;
      if (named == head.end || !(defines || file->has(head, {"extern"}))) continue;
      has_definition |= defines;
      const bool says_device = file->at(i - 1) == "__device__" || file->at(i + 1) == "__device__";
      change.edits.push_back(
          says_device ? Edit{file->file(), file->offset_of(i), file->offset_of(i + 1), ""}
                      : file->replacement({i, i + 1}, "__device__"));
    }
  }
  if (!has_definition) change.edits.clear();
  return change;
}

CodeChange defined_once(const Outline& header, const Outline& home, const std::string& name,
                        const Location& declared_at) {
  const std::string home_name = home.file().filename().string();
  CodeChange change{
      formatted("one definition in {} for", home_name),
      name,
      {},
      Effect::assumes,
      "the copies hold the same data, and each program that uses them links " + home_name};
  const std::size_t own_name = name.rfind(':') + 1;
  const TokenRange line = header.statements_at(declared_at.line.value_or(0));
  const std::size_t space = header.find(line, {"__constant__"});
  TokenRange whole{space, header.find({space, header.size()}, {";"})};
  while (whole.begin > line.begin && header.is_name(whole.begin - 1)) --whole.begin;
  const TokenRange head{whole.begin, header.find(whole, {"=", "{"})};
  if (space == line.end || !header.has(head, {std::string_view(name).substr(own_name)}) ||
      header.has(head, {",", "inline", "constexpr", "extern"}) || contains(name, "(") ||
      header.at(whole.begin - 1) == ">")
    return change;
  const auto without_static = [&](TokenRange range) {
    const auto text_of = [&](std::size_t begin, std::size_t end) {
      return header.text().substr(header.offset_of(begin),
                                  header.offset_of(end) - header.offset_of(begin));
    };
    const std::size_t word = header.find(head, {"static"});
    return std::string(trim(word == head.end
                                ? text_of(range.begin, range.end)
                                : text_of(range.begin, word) + text_of(word + 1, range.end)));
  };
  const std::string end(home.line_end());
  std::string definition = without_static(whole) + ";" + end;
  if (own_name > 0)
    definition =
        formatted("namespace {} {{{}{}}}{}", name.substr(0, own_name - 2), end, definition, end);
  const std::size_t size = home.text().size();
  change.edits = {
      header.replacement(whole, "extern " + without_static(head)),
      {home.file(), size, size, (home.text().ends_with('\n') ? end : end + end) + definition}};
  return change;
}

}  // namespace cuda_budget
