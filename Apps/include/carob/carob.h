#pragma once

/// \file
/// Carob's four layers. Link `Carob::Carob`.

#include <carob/Archiving.h>
#include <carob/Foundation.h>
#include <carob/Notifications.h>
#include <carob/Runtime.h>
