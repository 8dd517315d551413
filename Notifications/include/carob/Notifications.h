#pragma once

/// \file
/// The Notifications layer. Link `Carob::Notifications`.

#include <carob/Notifications/Binding.h>
#include <carob/Notifications/MulticastDelegate.h>
#include <carob/Notifications/NotificationCenter.h>
#include <carob/Notifications/NotificationQueue.h>
#include <carob/Notifications/Observing.h>
#include <carob/Notifications/RunLoop.h>
