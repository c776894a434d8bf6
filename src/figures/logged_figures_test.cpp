#include "figures/logged_figures.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

Image cubin_with_frame(unsigned arch, Size frame) {
  Image image;
  image.arch = {arch};
  Function& function = image.functions.emplace_back();
  function.mangled = "f";
  function.frame = frame;
  return image;
}

PtxasRun run_with_spills(Size frame, std::optional<Size> stores) {
  PtxasRun run;
  LoggedFunction& line = run.functions.emplace_back();
  line.mangled = "f";
  line.frame = frame;
  line.spill_stores = line.spill_loads = stores;
  return run;
}

TEST(LoggedFigures, UnderThreadsALineGoesToTheCubinThatItFits) {
  std::vector<Image> images{cubin_with_frame(80, 720), cubin_with_frame(90, 16)};
  ToolchainLog log;
  log.runs = {run_with_spills(16, 0), run_with_spills(720, 712)};
  log.in_any_order = true;
  apply_spills(images, log);
  EXPECT_EQ(images[0].functions[0].spills, (Spills{712, 712}));
  EXPECT_EQ(images[1].functions[0].spills, (Spills{0, 0}));
}

TEST(LoggedFigures, LinesThatCannotBeToldApartOrReadLeaveSpillsUnknown) {
  std::vector<Image> images{cubin_with_frame(80, 64), cubin_with_frame(90, 64)};
  ToolchainLog log;
  log.runs = {run_with_spills(64, 8), run_with_spills(64, 40)};
  log.in_any_order = true;
  apply_spills(images, log);
  EXPECT_EQ(images[0].functions[0].spills, std::nullopt);
  log.runs = {run_with_spills(64, std::nullopt), run_with_spills(64, 40)};
  log.in_any_order = false;
  apply_spills(images, log);
  EXPECT_EQ(images[0].functions[0].spills, std::nullopt);
  EXPECT_EQ(images[1].functions[0].spills, (Spills{40, 40}));
}

}  // namespace

}  // namespace cuda_budget
