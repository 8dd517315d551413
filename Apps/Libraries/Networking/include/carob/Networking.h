#pragma once

/// \file
/// The HTTP client, with the four layers. Link `Carob::Networking`.

#include <carob/carob.h>

#include <carob/Networking/URLSession.h>
