// CLI11. On Windows it includes windows.h, which makes a macro of a word that we use.
#pragma once

#include <CLI/CLI.hpp>

#undef near
