#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include "Support/Errors.h"

namespace predicateArchivingTests {

using namespace carob;

class SavedSearch : public Object {
    CAROB_CLASS_AS(SavedSearch, Object, "ArchivedSavedSearch")
public:
    CAROB_PROPERTY(filter, Predicate);
};

TEST(PredicateArchiving, RoundTripsAsText) {
    const auto search = make<SavedSearch>();
    search->filter = Predicate("modified > %@ AND abs(size) > 2", Date::fromReferenceSeconds(1.5));
    EXPECT_EQ(unarchive<SavedSearch>(archive(search))->filter(), search->filter());
    EXPECT_EQ(toJSON(search), R"({"filter":"modified > CAST(1.5, \"NSDate\") AND abs(size) > 2"})");
    EXPECT_EQ(fromJSON<SavedSearch>(toJSON(search))->filter(), search->filter());
}

TEST(PredicateArchiving, RejectsFunctionsAndMethodCalls) {
    const auto search = make<SavedSearch>();
    search->filter = Predicate([](const Id&) { return true; });
    EXPECT_ERROR(unsupported, "created from a lambda", (void)archive(search));
    EXPECT_ERROR(syntax, "cannot call",
                 (void)fromJSON<SavedSearch>(R"({"filter": "FUNCTION(SELF, 'copy') == 1"})"));
}

} // namespace predicateArchivingTests
