// GNUstep's side of the keyed archive tests: `write FILE binary|xml`, and `read FILE`, which exits 0 if the
// file holds the same values.
#import <Foundation/Foundation.h>

@interface KATown : NSObject <NSCoding> {
@public
    NSString* name;
}
@end

@implementation KATown
- (void)encodeWithCoder:(NSCoder*)coder {
    [coder encodeObject:name forKey:@"name"];
}
- (id)initWithCoder:(NSCoder*)coder {
    name = [[coder decodeObjectForKey:@"name"] retain];
    return self;
}
@end

@interface KACitizen : NSObject <NSCoding> {
@public
    NSString* name;
    int age;
    KATown* town;
    KACitizen* mentor;
}
@end

@implementation KACitizen
- (void)encodeWithCoder:(NSCoder*)coder {
    [coder encodeObject:name forKey:@"name"];
    [coder encodeInt:age forKey:@"age"];
    [coder encodeObject:town forKey:@"town"];
    [coder encodeConditionalObject:mentor forKey:@"mentor"];
}
- (id)initWithCoder:(NSCoder*)coder {
    name = [[coder decodeObjectForKey:@"name"] retain];
    age = [coder decodeIntForKey:@"age"];
    town = [[coder decodeObjectForKey:@"town"] retain];
    mentor = [coder decodeObjectForKey:@"mentor"];
    return self;
}
@end

static NSString* chinese(void) {
    return [NSString stringWithUTF8String:"李四"];
}

static NSArray* values(void) {
    NSMutableIndexSet* set = [NSMutableIndexSet indexSetWithIndex:1];
    [set addIndexesInRange:NSMakeRange(300, 2)];
    return [NSArray arrayWithObjects:chinese(), [NSMutableString stringWithString:@"draft"],
        [NSNumber numberWithBool:YES], [NSNumber numberWithLongLong:-5000000000], [NSNumber numberWithDouble:2.5],
        [NSData dataWithBytes:"ab" length:2], [NSDate dateWithTimeIntervalSinceReferenceDate:86400], [NSNull null],
        [NSURL URLWithString:@"c" relativeToURL:[NSURL URLWithString:@"http://example.org/b/"]],
        [NSMutableArray arrayWithObject:@"a"], [NSSet setWithObjects:@"a", @"b", nil],
        [NSDictionary dictionaryWithObject:@"value" forKey:@"key"], [NSOrderedSet orderedSetWithObjects:@"b", @"a", nil],
        set, nil];
}

static void writeFile(NSString* path, BOOL isXML) {
    KATown* town = [KATown new];
    town->name = @"Suzhou";
    KACitizen* li = [KACitizen new];
    KACitizen* wang = [KACitizen new];
    li->name = chinese();
    li->age = 23;
    li->mentor = wang;
    wang->name = @"Wang";
    wang->age = -1;
    li->town = wang->town = town;

    NSMutableData* bytes = [NSMutableData data];
    NSKeyedArchiver* archiver = [[NSKeyedArchiver alloc] initForWritingWithMutableData:bytes];
    [archiver setOutputFormat:isXML ? NSPropertyListXMLFormat_v1_0 : NSPropertyListBinaryFormat_v1_0];
    [archiver encodeObject:[NSArray arrayWithObjects:li, wang, nil] forKey:@"citizens"];
    [archiver encodeObject:values() forKey:@"values"];
    [archiver encodeObject:[[NSUUID alloc] initWithUUIDString:@"E621E1F8-C36C-495A-93FC-0C247A3E6E5F"] forKey:@"uuid"];
    [archiver finishEncoding];
    [bytes writeToFile:path atomically:NO];
}

static BOOL readFile(NSString* path) {
    NSKeyedUnarchiver* unarchiver = [[NSKeyedUnarchiver alloc] initForReadingWithData:[NSData dataWithContentsOfFile:path]];
    NSArray* citizens = [unarchiver decodeObjectForKey:@"citizens"];
    KACitizen* li = [citizens objectAtIndex:0];
    KACitizen* wang = [citizens objectAtIndex:1];
    BOOL isSame = [li->name isEqual:chinese()] && li->age == 23 && wang->age == -1 && li->mentor == wang &&
                  wang->mentor == nil && li->town == wang->town && [li->town->name isEqual:@"Suzhou"];
    NSArray* expected = values();
    NSArray* found = [unarchiver decodeObjectForKey:@"values"];
    for (NSUInteger i = 0; i < [expected count]; ++i)
        if (![[expected objectAtIndex:i] isEqual:[found objectAtIndex:i]]) {
            NSLog(@"expected %@, and found %@", [expected objectAtIndex:i], [found objectAtIndex:i]);
            isSame = NO;
        }
    return isSame;
}

int main(int argc, char** argv) {
    [NSAutoreleasePool new];
    NSString* path = [NSString stringWithUTF8String:argv[2]];
    if (argc == 3)
        return readFile(path) ? 0 : 1;
    writeFile(path, strcmp(argv[3], "xml") == 0);
    return 0;
}
