// Which system the program is built for. Code that tests this is compiled on every system, so it
// cannot decay unseen. Only what needs the system's headers has a source for each.
#pragma once

namespace cuda_budget {

#ifdef _WIN32
constexpr bool on_windows = true;
#else
constexpr bool on_windows = false;
#endif

}  // namespace cuda_budget
