#include "probe/declaration_finder.hpp"

#include <set>

#include "compiler/kernel_commands.hpp"
#include "compiler/side_commands.hpp"
#include "probe/causes.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {

void DeclarationFinder::ask(Question question) {
  const auto& compiles = measured_->provenance.compiles;
  const auto compile = compiles.find(question.name.unit);
  if (compile != compiles.end() && compile->second.invocation.barred) {
    barred_ = compile->second.invocation.barred;
  } else if (compile != compiles.end() && compile->second.invocation.is_cuda()) {
    questions_.push_back(std::move(question));
  } else {
    trace("{} gets no line: the command that made {} is not known", question.name.name,
          to_text(question.name.unit.object));
  }
}

void DeclarationFinder::ask_about(const Symbol& symbol, const Arch& arch) {
  // Debug information gives the line, but not the #include that brings a toolkit's symbol.
  if (symbol.declared_at && !symbol.origin.toolkit) return;
  ask({{symbol.origin.unit(), symbol.name, false},
       arch,
       [key = key_of(symbol)](Evidence& evidence, const Declaration& found) {
         evidence.symbols[key] = {found.at, found.in_toolkit, found.included_at,
                                  found.included_header, found.named_again};
       }});
}

void DeclarationFinder::ask_about(const Kernel& kernel, const std::vector<Share>& shares,
                                  const Arch& arch) {
  const EntityKey key = key_of(kernel);
  if (!kernel.declared_at) {
    ask({{key.unit, kernel.name, true}, arch, [key](Evidence& evidence, const Declaration& found) {
           evidence.kernels[key].declared_at = found.at;
         }});
  }
  for (std::size_t i = 0; i < shares.size(); ++i) {
    // A long chain is shown by its two ends.
    const Share& share = shares[i];
    if (share.declared_at || (i >= rows_shown && i + rows_shown / 2 < shares.size())) continue;
    ask({{{share.object, share.source}, share.name, !share.function},
         arch,
         [key, which = std::pair(share.name, share.source)](Evidence& evidence,
                                                            const Declaration& found) {
           evidence.kernels[key].shares[which] = found.at;
         }});
  }
}

bool DeclarationFinder::preprocess_next(ProbeRunner& probes) {
  // Preprocessing takes a good part of a second for each file, and the user is waiting.
  constexpr std::size_t most_passes = 24;
  std::vector<Pass> passes;
  std::vector<Probe> batch;
  // A name is looked for on a second architecture only after the first has not shown it.
  std::set<Name> waiting;
  for (const Question& question : questions_) {
    const Pass pass{question.name.unit, question.arch};
    if (answers_.contains(question.name) || preprocessed_.contains(pass) ||
        !waiting.insert(question.name).second || is_among(pass, passes)) {
      continue;
    }
    if (preprocessed_.size() + passes.size() == most_passes) break;
    passes.push_back(pass);
    batch.push_back(
        preprocessing_probe(measured_->provenance.compiles.at(pass.first), pass.second));
  }
  const std::vector<ProbeResult> results = probes.run_all(batch);
  for (std::size_t i = 0; i < passes.size(); ++i)
    preprocessed_[passes[i]] = declarations_from(results[i]);
  return !passes.empty();
}

Evidence DeclarationFinder::find(ProbeRunner& probes) && {
  try {
    while (preprocess_next(probes)) {
      for (const auto& [name, arch, take_answer] : questions_) {
        const auto declarations = preprocessed_.find({name.unit, arch});
        if (declarations == preprocessed_.end() || answers_.contains(name)) continue;
        if (const Declaration* found =
                only_declaration(declarations->second, name.name, name.function))
          answers_[name] = *found;
      }
    }
  } catch (const Error& error) {
    trace("the breakdown goes without lines: {}", error.what());
  }
  for (auto& [name, found] : answers_) {
    found.at = measured_->roots.stored(found.at);
    if (found.included_at) found.included_at = measured_->roots.stored(*found.included_at);
  }
  Evidence evidence;
  evidence.barred = barred_;
  for (const Question& question : questions_) {
    if (const auto found = answers_.find(question.name); found != answers_.end()) {
      question.take_answer(evidence, found->second);
    } else {
      trace("{} gets no line: no single declaration of it was found", question.name.name);
    }
  }
  return evidence;
}

}  // namespace cuda_budget
