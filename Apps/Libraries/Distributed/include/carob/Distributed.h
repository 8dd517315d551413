#pragma once

/// \file
/// Notifications and remote objects across machines. Link `Carob::Distributed`, which is built where nats.c
/// is found.

#include <carob/Distributed/DistributedNotificationCenter.h>
#include <carob/Distributed/NatsEndpoint.h>
