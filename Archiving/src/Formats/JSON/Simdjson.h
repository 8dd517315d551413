#pragma once

/// \file
/// Includes simdjson and checks its version.

#include <simdjson.h>

// JSONIndex calls the indexing stage through an internal interface, and depends on the layout of its result.
// Review it before changing this bound, which Archiving/CMakeLists.txt repeats.
static_assert(simdjson::SIMDJSON_VERSION_MAJOR == 3 && simdjson::SIMDJSON_VERSION_MINOR == 0,
              "Carob requires simdjson 3.0.x");
