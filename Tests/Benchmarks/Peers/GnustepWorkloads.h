#pragma once

/// \file
/// The Objective-C side of the GNUstep peer. Each function runs `count` operations, a multiple of four, with
/// the draining of autorelease pools, and returns whether the result is correct.

#ifdef __cplusplus
extern "C" {
#endif

int gnustepSendByName(long count);
int gnustepForwardToTarget(long count);
int gnustepForwardInvocation(long count);
int gnustepPostNotification(long count);

#ifdef __cplusplus
}
#endif
