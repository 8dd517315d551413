// Decodes carob-roster's archive with GNUstep, as an Objective-C program would, and prints its students.

#import <Foundation/Foundation.h>

@interface School : NSObject <NSCoding> {
  @public
    NSString* name;
}
@end

@implementation School
- (id)initWithCoder:(NSCoder*)coder {
    name = [[coder decodeObjectForKey:@"name"] retain];
    return self;
}
- (void)encodeWithCoder:(NSCoder*)coder {
}
@end

@interface Student : NSObject <NSCoding> {
  @public
    NSString* name;
    int age;
    NSString* email;
    NSArray* tags;
    NSDictionary* scores;
    School* school;
}
@end

@implementation Student
- (id)initWithCoder:(NSCoder*)coder {
    name = [[coder decodeObjectForKey:@"name"] retain];
    age = [coder decodeIntForKey:@"age"];
    email = [[coder decodeObjectForKey:@"email"] retain];
    tags = [[coder decodeObjectForKey:@"tags"] retain];
    scores = [[coder decodeObjectForKey:@"scores"] retain];
    school = [[coder decodeObjectForKey:@"school"] retain];
    return self;
}
- (void)encodeWithCoder:(NSCoder*)coder {
}
@end

@interface Roster : NSObject <NSCoding> {
  @public
    NSArray* students;
}
@end

@implementation Roster
- (id)initWithCoder:(NSCoder*)coder {
    students = [[coder decodeObjectForKey:@"students"] retain];
    return self;
}
- (void)encodeWithCoder:(NSCoder*)coder {
}
@end

static const char* textOf(id value) {
    return value ? [[value description] UTF8String] : "-";
}

int main(int argc, char** argv) {
    [NSAutoreleasePool new];
    NSData* bytes = [NSData dataWithContentsOfFile:[NSString stringWithUTF8String:argv[argc - 1]]];
    Roster* roster = [NSKeyedUnarchiver unarchiveObjectWithData:bytes];
    for (Student* student in roster->students)
        printf("%s|%d|%s|%s|%s|%s\n", textOf(student->name), student->age, textOf(student->email),
               textOf([student->tags componentsJoinedByString:@","]), textOf([student->scores objectForKey:@"math"]),
               textOf(student->school ? student->school->name : nil));
    Student* first = [roster->students objectAtIndex:0];
    Student* last = [roster->students lastObject];
    puts(first->school == last->school ? "one school" : "two schools");
    return 0;
}
