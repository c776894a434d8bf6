// Finds the lines at which symbols and functions are declared, by preprocessing their files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/probe.hpp"
#include "measure/measured.hpp"
#include "probe/evidence.hpp"
#include "source/declarations.hpp"

namespace cuda_budget {

/// Questions are gathered first, so that their files can be preprocessed side by side. Ask the most
/// important first, since only so many files are read.
class DeclarationFinder {
 public:
  explicit DeclarationFinder(const Measured& measured) : measured_(&measured) {}

  void ask_about(const Symbol& symbol, const Arch& arch);
  /// Asks about the kernel itself, and about those of `shares` that a breakdown has room for.
  void ask_about(const Kernel& kernel, const std::vector<Share>& shares, const Arch& arch);

  Evidence find(ProbeRunner& probes) &&;

 private:
  struct Name {
    UnitKey unit;
    std::string name;
    bool function = false;
    auto operator<=>(const Name&) const = default;
  };
  struct Question {
    Name name;
    Arch arch;
    std::function<void(Evidence&, const Declaration&)> take_answer;
  };
  using Pass = std::pair<UnitKey, Arch>;

  void ask(Question question);
  /// Runs the passes that the open questions need next. Returns false if there are none.
  bool preprocess_next(ProbeRunner& probes);

  const Measured* measured_;
  std::vector<Question> questions_;
  std::optional<Obstacle> barred_;
  std::map<Pass, std::vector<Declaration>> preprocessed_;
  std::map<Name, Declaration> answers_;
};

}  // namespace cuda_budget
