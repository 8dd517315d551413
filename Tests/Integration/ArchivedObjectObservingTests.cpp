#include <carob/Archiving/ArchivedObject.h>
#include <carob/Notifications.h>

#include <gtest/gtest.h>

namespace archived_object_observing_tests {

using namespace carob;

TEST(ArchivedObjectObserving, RemoveAndSetNotifyObservers) {
    const auto object = make<ArchivedObject>(ArchivedClass{"Widget"});
    std::vector<Id> newValues;
    object->set("size", 3);
    const Subscription subscription =
        observe(object, "size", [&](const Change& change) { newValues.push_back(change.newValue()); });
    object->remove("size");
    object->set("size", 4);
    EXPECT_EQ(newValues, (std::vector<Id>{Id(), Id(4)}));
}

} // namespace archived_object_observing_tests
