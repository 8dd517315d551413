#include "KeyedItems.h"

#include "MappingScalars.h"

#include <carob/Foundation/Data.h>
#include <carob/Foundation/String.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <algorithm>
#include <cmath>

namespace carob::detail {

namespace {

std::string formatNumberKey(const Number& key) {
    if (!std::isfinite(key.doubleValue()))
        throw Error(ErrorCode::unsupported, "expected a finite number as a key, found " + key.description());
    return key.description();
}

/// Returns the text that represents the scalar `key` as a dictionary key.
std::string formatKey(const Type& type, const void* key, Styles styles) {
    if (type.kind == TypeKind::signedInteger || type.kind == TypeKind::unsignedInteger)
        return formatNumberKey(Number(loadScalar(type, key)));
    const Id representation = mapToObject(type, key, {styles.keys, styles.dates});
    if (representation.is<String>())
        return representation.as<String>().str();
    if (representation.is<Date>())
        return representation.as<Date>().iso8601();
    return representation.is<Data>() ? representation.as<Data>().base64()
                                     : formatNumberKey(representation.as<Number>());
}

} // namespace

std::vector<KeyedItem> collectKeyedItems(const Type& type, const void* container, Styles styles) {
    if (type.kind == TypeKind::sequence) {
        std::vector<KeyedItem> items(type.container->size(container));
        ElementCursor elements(type, container);
        for (std::size_t i = 0; i < items.size(); ++i)
            items[i].value = elements[i];
        return items;
    }
    const Type& key = type.key ? *type.key : *type.element;
    const bool isString = key.kind == TypeKind::string;
    const bool isText = isWrittenAsText(key);
    const bool isSorted = type.container->isHashed && isText;
    const bool converts = isText && !isString && (type.key || (isSorted && !isScalar(key)));
    std::vector<KeyedItem> items;
    items.reserve(type.container->size(container));
    type.container->forEach(container, [&](const void* itemKey, const void* value) {
        items.push_back({itemKey, value, isString, converts ? formatKey(key, itemKey, styles) : ""});
    });
    if (isSorted)
        std::ranges::sort(items, [&](const KeyedItem& a, const KeyedItem& b) {
            return isScalar(key) ? compareScalars(loadScalar(key, a.key), loadScalar(key, b.key)) < 0
                                 : a.text() < b.text();
        });
    return items;
}

} // namespace carob::detail
