// What every part of measuring works with.
#pragma once

#include <functional>

#include "binary/device_file.hpp"
#include "compiler/probe.hpp"
#include "model/device_size.hpp"
#include "project/build.hpp"

namespace cuda_budget {

struct MeasureOptions {
  ReadOptions reading = {};
  /// A link that broke a limit has left no output. With this, its inputs stand in for that.
  bool as_if_linked = false;
  SizeDetail size_detail = SizeDetail::outline;
  /// This is called, from any thread, as each fatbin is done.
  std::function<void(std::size_t done, std::size_t total)> progress = {};
};

/// It lives for one call of measure(), and borrows that call's arguments.
struct Context {
  const Build& build;
  ProbeRunner& probes;
  MeasureOptions options;
};

}  // namespace cuda_budget
