#pragma once

#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/Set.h>
#include <carob/Foundation/String.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

namespace plists {

inline carob::Id read(std::string_view bytes, const carob::PropertyListReadOptions& options = {}) {
    return carob::readPropertyList(carob::Data(bytes), options);
}

inline std::string write(const carob::Id& value, carob::PropertyListFormat format,
                         const carob::PropertyListWriteOptions& options = {}) {
    return std::string(carob::writePropertyList(value, format, options).view());
}

inline carob::Id roundTrip(const carob::Id& value, carob::PropertyListFormat format) {
    return read(write(value, format, {.taggedJSON = true}), {.taggedJSON = true});
}

/// Stricter than isEqual: 1, 1.0 and true all differ, and so do the two zeros. Key order is free.
inline bool same(const carob::Id& a, const carob::Id& b) {
    using namespace carob;
    const auto type = propertyListTypeOf(a);
    if (!type || type != propertyListTypeOf(b))
        return false;
    if (type == PropertyListType::real) {
        const double x = a.as<Number>().doubleValue();
        const double y = b.as<Number>().doubleValue();
        return std::bit_cast<std::uint64_t>(x) == std::bit_cast<std::uint64_t>(y) ||
               (std::isnan(x) && std::isnan(y));
    }
    if (type == PropertyListType::array) {
        const auto x = a.as<Array>();
        const auto y = b.as<Array>();
        return std::equal(x.begin(), x.end(), y.begin(), y.end(), same);
    }
    if (type == PropertyListType::dictionary) {
        const auto x = a.as<Dictionary>();
        const auto y = b.as<Dictionary>();
        return x.size() == y.size() && std::all_of(x.begin(), x.end(), [&](const DictionaryEntry& entry) {
                   return same(entry.value, y[entry.key]);
               });
    }
    return isEqual(a, b);
}

/// A binary property list of these objects, with one-byte references. The first is the root.
inline std::string makeBinaryFile(const std::vector<std::string>& objects, unsigned offsetWidth = 2) {
    const auto bigEndian = [](std::uint64_t value, unsigned width) {
        std::string bytes;
        while (width-- > 0)
            bytes += static_cast<char>(value >> (8 * width));
        return bytes;
    };
    std::string file = "bplist00";
    std::string table;
    for (const std::string& object : objects) {
        table += bigEndian(file.size(), offsetWidth);
        file += object;
    }
    return file + table + bigEndian(offsetWidth << 8 | 1, 8) + bigEndian(objects.size(), 8) +
           bigEndian(0, 8) + bigEndian(file.size(), 8);
}

} // namespace plists

#define EXPECT_SAME(a, b) EXPECT_PRED2(::plists::same, ::carob::Id(a), ::carob::Id(b))
