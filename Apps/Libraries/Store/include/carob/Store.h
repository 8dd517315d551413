#pragma once

/// \file
/// Models in an SQLite database, with the four layers. Link `Carob::Store`.

#include <carob/carob.h>

#include <carob/Store/Lazy.h>
#include <carob/Store/ObjectStore.h>
#include <carob/Store/StoreAttributes.h>
