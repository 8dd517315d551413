#pragma once

/// \file
/// Messages to objects in other processes, with the four layers. Link `Carob::Remote`.

#include <carob/carob.h>

#include <carob/Remote/RemoteInspection.h>
#include <carob/Remote/RemoteObject.h>
#include <carob/Remote/RemoteServer.h>
