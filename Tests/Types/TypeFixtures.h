#pragma once

#include "Support/Errors.h"

#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include <chrono>
#include <deque>
#include <filesystem>
#include <flat_map>
#include <flat_set>
#include <list>
#include <map>
#include <memory>
#include <variant>

namespace type_tests {

using namespace carob;
using namespace std::chrono_literals;
using Bytes = std::vector<std::byte>;
using Path = std::filesystem::path;
using Day = std::chrono::year_month_day;

enum class Priority { low, high };

struct Circle {
    double radius = 0;
    bool operator==(const Circle&) const = default;
};

struct Rectangle {
    int width = 0;
    int height = 0;
    bool operator==(const Rectangle&) const = default;
};

/// A recursive struct with no copy constructor.
struct Tree {
    int value = 0;
    std::unique_ptr<Tree> next;
    std::list<Tree> children;

    bool operator==(const Tree& other) const {
        return value == other.value && children == other.children &&
               (next && other.next ? *next == *other.next : next == other.next);
    }
};

using Shape = std::variant<std::monostate, Circle, Rectangle>;
using Revision = std::variant<std::monostate, int, std::string, Circle>;

} // namespace type_tests

template <> struct carob::TypeTraits<type_tests::Priority> {
    using Priority = type_tests::Priority;
    static constexpr EnumCase<Priority> cases[]{{"low", Priority::low}, {"high", Priority::high}};
};

template <> struct carob::TypeTraits<type_tests::Circle> {
    using Attributes = carob::Attributes<FormerName<"Disc">>;
    using Fields = carob::Fields<Field<"radius", &type_tests::Circle::radius>>;
};

template <> struct carob::TypeTraits<type_tests::Rectangle> {
    using Fields = carob::Fields<Field<"width", &type_tests::Rectangle::width>,
                                 Field<"height", &type_tests::Rectangle::height>>;
};

template <> struct carob::TypeTraits<type_tests::Tree> {
    using Tree = type_tests::Tree;
    using Fields = carob::Fields<Field<"value", &Tree::value>, Field<"next", &Tree::next>,
                                 Field<"children", &Tree::children>>;
};
