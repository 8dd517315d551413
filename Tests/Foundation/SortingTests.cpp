#include "Support/Errors.h"
#include "Support/RapidCheck.h"

#include <carob/Foundation.h>

#include <map>

namespace sorting_tests {

using namespace carob;

using Draw = Id (*)(unsigned bits);

Id drawNumber(unsigned bits) {
    const Id odd[]{std::nan(""), -0.0,          0,      true,       -INFINITY,
                   INT64_MAX,    INT64_MAX - 1, 0x1p63, UINT64_MAX, 1e300};
    return bits % 4 == 0   ? odd[bits / 4 % std::size(odd)]
           : bits % 4 == 1 ? Id(bits % 50)
                           : Id((bits % 999) / -8.0);
}

Id drawDate(unsigned bits) {
    return Date::fromReferenceSeconds(bits % 301 - 150.5);
}

/// Generates strings with long common prefixes, and with characters that UTF-8 and UTF-16 order differently.
Id drawText(unsigned bits) {
    constexpr std::string_view fragments[]{"",       "a",  "B",  {"\0", 1},
                                           "\uFFFD", "😀", "한", "the same long start "};
    std::string text;
    for (unsigned shift = 0; shift < 12; shift += 3)
        text += fragments[bits >> shift & 7U];
    return bits % 5 == 0 ? "the same long start " + text : text;
}

Id drawBrokenText(unsigned bits) {
    return bits % 9 != 0 ? drawText(bits)
                         : String("😀").substring({bits % 2, 1}) + drawText(bits).as<String>();
}

std::vector<unsigned> drawBits() {
    return *rc::gen::scale(
        4, rc::gen::container<std::vector<unsigned>>(rc::gen::resize(100, rc::gen::inRange(0U, 1U << 24U))));
}

/// Whether `sorted` holds the identical objects in the order of a tree that keeps equal keys in insertion
/// order.
template <class F> bool isStablySorted(const Array& sorted, const Array& elements, const F& isBefore) {
    std::multimap<Id, int, F> expected(isBefore);
    for (const Id& element : elements)
        expected.emplace(element, 0);
    return std::ranges::equal(sorted, expected,
                              [](const Id& a, const auto& b) { return a.word() == b.first.word(); });
}

RC_GTEST_PROP(Sorting, AgreesWithCompare, ()) {
    const Draw draw =
        *rc::gen::element<std::size_t>(0, 1, 2, 3) == 0
            ? drawBrokenText
            : std::array{drawNumber, drawDate, drawText}[*rc::gen::element<std::size_t>(0, 1, 2)];
    const MutableArray values;
    for (const unsigned bits : drawBits())
        values.append(draw(bits));
    RC_ASSERT(
        isStablySorted(values.sorted(), values, [](const Id& a, const Id& b) { return compare(a, b) < 0; }));
}

RC_GTEST_PROP(Sorting, AgreesWithItsDescriptors, (bool isReversed, bool ignoresCase, bool isNumeric)) {
    const MutableArray rows;
    for (const unsigned bits : drawBits())
        rows.append(Dictionary{{"group", bits % 3 == 0 ? Id(Null()) : Id(bits % 3)},
                               {"name", bits % 7 == 0 ? Id(Null()) : drawText(bits >> 12U)}});
    const SortOrder order = isReversed ? SortOrder::descending : SortOrder::ascending;
    const SortDescriptors by{{"group", order},
                             {"name", order, {.ignoreCase = ignoresCase, .numeric = isNumeric}}};
    RC_ASSERT(isStablySorted(sortedBy(rows, by), rows, [&](const Id& a, const Id& b) {
        const int first = by[0].compare(a, b);
        return (first != 0 ? first : by[1].compare(a, b)) < 0;
    }));
}

TEST(Sorting, RejectsIncomparableValues) {
    for (const Id& stranger : {Id("text"), Id(Date()), Id(Null())}) {
        const MutableArray values(Array::fromRange(std::vector<int>(60, 1)));
        values.insert(30, stranger);
        EXPECT_THROW(values.sort(), Error) << stranger;
    }
    EXPECT_ERROR(
        typeMismatch, "self: expected String",
        static_cast<void>(sortedBy(Array{1, 2}, {{"self", SortOrder::ascending, CompareOptions{}}})));
}

TEST(Sorting, MutationDuringComparisonThrows) {
    const MutableOrderedSet set{2, 1};
    EXPECT_ERROR(invalidState, "changed", set.sort([&](const Id&, const Id&) { return set.add(3); }));
    EXPECT_EQ(set, (OrderedSet{2, 1, 3}));
}

} // namespace sorting_tests
