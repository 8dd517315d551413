#include "GnustepWorkloads.h"

#import <Foundation/Foundation.h>
#include <objc/message.h>

@interface PeerAdder : NSObject
- (int)add:(int)x;
@end
@implementation PeerAdder
- (int)add:(int)x { return x + 1; }
@end

@interface PeerAdder2 : PeerAdder
@end
@implementation PeerAdder2
- (int)add:(int)x { return x + 2; }
@end

@interface PeerAdder3 : PeerAdder
@end
@implementation PeerAdder3
- (int)add:(int)x { return x + 3; }
@end

@interface PeerAdder4 : PeerAdder
@end
@implementation PeerAdder4
- (int)add:(int)x { return x + 4; }
@end

@interface PeerRelay : NSObject {
@public
    id principal;
}
@end
@implementation PeerRelay
- (NSMethodSignature*)methodSignatureForSelector:(SEL)selector { return [principal methodSignatureForSelector:selector]; }
- (void)forwardInvocation:(NSInvocation*)call { [call invokeWithTarget:principal]; }
@end

@interface PeerDeputy : PeerRelay
@end
@implementation PeerDeputy
- (id)forwardingTargetForSelector:(SEL)selector { return principal; }
@end

@interface PeerListener : NSObject {
@public
    long heard;
}
@end
@implementation PeerListener
- (void)hear:(NSNotification*)notification { ++heard; }
@end

static id* fourAdders(void) {
    static id adders[4];
    if (!adders[0]) {
        adders[0] = [PeerAdder new];
        adders[1] = [PeerAdder2 new];
        adders[2] = [PeerAdder3 new];
        adders[3] = [PeerAdder4 new];
    }
    return adders;
}

int gnustepSendByName(long count) {
    id* adders = fourAdders();
    NSString* name = [[NSString alloc] initWithUTF8String:"add:"];
    int total = 0;
    for (long i = 0; i < count; ++i) {
        SEL selector = NSSelectorFromString(name);
        total = ((int (*)(id, SEL, int))objc_msg_lookup(adders[i & 3], selector))(adders[i & 3], selector, total);
    }
    [name release];
    return total == count / 4 * 10;
}

static int forwardThrough(Class forwarderClass, long count) {
    NSAutoreleasePool* pool = [NSAutoreleasePool new];
    PeerRelay* forwarders[4];
    for (int i = 0; i < 4; ++i) {
        forwarders[i] = [[forwarderClass new] autorelease];
        forwarders[i]->principal = fourAdders()[i];
    }
    int total = 0;
    for (long i = 0; i < count; ++i)
        total = [(PeerAdder*)forwarders[i & 3] add:total];
    [pool release];
    return total == count / 4 * 10;
}

int gnustepForwardToTarget(long count) {
    return forwardThrough([PeerDeputy class], count);
}

int gnustepForwardInvocation(long count) {
    return forwardThrough([PeerRelay class], count);
}

int gnustepPostNotification(long count) {
    static NSNotificationCenter* center;
    static PeerListener* listener;
    NSAutoreleasePool* pool = [NSAutoreleasePool new];
    if (!center) {
        center = [NSNotificationCenter new];
        listener = [PeerListener new];
        for (int i = 0; i < 1000; ++i)
            [center addObserver:listener selector:@selector(hear:) name:[NSString stringWithFormat:@"OtherNotification%d", i] object:nil];
        [center addObserver:listener selector:@selector(hear:) name:@"TargetNotification" object:nil];
    }
    id sender = fourAdders()[0];
    listener->heard = 0;
    for (long i = 0; i < count; ++i)
        [center postNotificationName:@"TargetNotification" object:sender];
    [pool release];
    return listener->heard == count;
}
