#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/KeyedUnarchiver.h>
#include <carob/Foundation/Object.h>
#include <carob/Runtime/Associations.h>
#include <carob/Runtime/ClassBuilder.h>

#include <gtest/gtest.h>

namespace unknown_key_association_tests {

using namespace carob;

TEST(UnknownKeys, SurviveRemoveAssociatedObjects) {
    ClassBuilder builder("VersionedRecord", Class::of<Object>());
    const Class newerClass = ClassBuilder(builder).addProperty<int>("added", 7).registerClass();
    const Data stored = archive(newerClass.instantiate());
    disposeClass(newerClass);

    const Class olderClass = builder.registerClass();
    const Id object = unarchive<Ref<Object>>(stored, {.allowedClasses = {olderClass}});
    ASSERT_EQ(originalClassOf(object), olderClass);
    const Data expected = archive(object);
    ASSERT_TRUE(expected.view().contains("added"));
    removeAssociatedObjects(object);
    EXPECT_EQ(archive(object), expected);
}

} // namespace unknown_key_association_tests
