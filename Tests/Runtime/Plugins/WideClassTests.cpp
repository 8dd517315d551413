#include "Wide.h"

#include <gtest/gtest.h>

#include <algorithm>

TEST(WideClass, RegistersOnceAcrossTranslationUnits) {
    using carob::Class;
    const auto wide = makeWideElsewhere();
    wide->d49 = "last";
    EXPECT_EQ(wide->d49(), "last");
    EXPECT_EQ(classOf(wide), Class::of<Wide>());
    EXPECT_EQ(Class::of<Wide>().ivars().size(), 200U);
    EXPECT_EQ(std::ranges::count(Class::all(), "Wide", &Class::name), 1);
}
