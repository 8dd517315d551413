/// \file
/// The collection operators, such as `@sum`.

#include "Collections/Storage.h"
#include "Keys.h"

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/detail/Aggregate.h>
#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>
#include <unordered_map>

namespace carob::detail {

/// Caches the value of the remaining path, by element and path length, so that nested operators evaluate a
/// shared element once. Each entry retains its element.
struct OperandResults {
    std::unordered_map<WordPair, std::pair<Id, Id>, WordPairHash> values;
};

namespace {

/// The elements to which an operator applies, and the path to read from each.
struct Operands {
    Array elements;
    std::string_view path;
    KeyLookupContext context;
    bool isOutermost;

    [[nodiscard]] Id getCachedValue(const Id& element) const {
        if (isOutermost && isInstance(element.word()) && Header::isUnique(*toInstance(element.word())))
            return getKeyPath(element, path, context);
        auto& cache = context.results->values;
        const WordPair cacheKey(element.word(), path.size());
        if (const auto found = cache.find(cacheKey); found != cache.end())
            return found->second.second;
        Id value = getKeyPath(element, path, context);
        cache.try_emplace(cacheKey, element, value);
        return value;
    }

    /// Calls `visit` with the value of `path` for each element.
    template <class Visit> void forEach(const Visit& visit) const {
        const bool isItself = path.empty() || path == "self";
        const bool mayNest = path.contains('@');
        for (const Id& element : elements) {
            try {
                if (isItself)
                    visit(element);
                else
                    visit(mayNest ? getCachedValue(element) : getKeyPath(element, path, context));
            } catch (Error& error) {
                error.prependIndex(static_cast<std::size_t>(&element - elements.begin()));
                throw;
            }
        }
    }

    [[nodiscard]] Id computeAggregate(Aggregate::Kind kind) const {
        Aggregate aggregate(kind);
        forEach([&](const Id& value) { aggregate.add(value); });
        return aggregate.computeResult();
    }

    [[nodiscard]] Id collectValues(CollectionKind kind, bool flattens) const {
        CollectionBuilder builder(kind, elements.size());
        forEach([&](const Id& value) {
            if (isNilOrNull(value))
                return;
            if (!flattens) {
                builder.add(value);
                return;
            }
            for (const Id& inner : getCollectionElements(value, "a flattening operator"))
                if (!isNilOrNull(inner))
                    builder.add(inner);
        });
        return builder.finish();
    }

    [[nodiscard]] Id collectDistinctValues(bool flattens) const {
        return getCollectionElements(collectValues(CollectionKind::orderedSet, flattens), {});
    }
};

struct CollectionOperator {
    std::string_view name;
    Id (*apply)(const Operands&);
};

constexpr CollectionOperator collectionOperators[]{
    {"@sum", [](const Operands& operands) { return operands.computeAggregate(Aggregate::Kind::sum); }},
    {"@avg", [](const Operands& operands) { return operands.computeAggregate(Aggregate::Kind::average); }},
    {"@min", [](const Operands& operands) { return operands.computeAggregate(Aggregate::Kind::minimum); }},
    {"@max", [](const Operands& operands) { return operands.computeAggregate(Aggregate::Kind::maximum); }},
    {"@unionOfObjects",
     [](const Operands& operands) { return operands.collectValues(CollectionKind::array, false); }},
    {"@unionOfArrays",
     [](const Operands& operands) { return operands.collectValues(CollectionKind::array, true); }},
    {"@unionOfSets",
     [](const Operands& operands) { return operands.collectValues(CollectionKind::array, true); }},
    {"@distinctUnionOfObjects",
     [](const Operands& operands) { return operands.collectDistinctValues(false); }},
    {"@distinctUnionOfArrays", [](const Operands& operands) { return operands.collectDistinctValues(true); }},
    {"@distinctUnionOfSets",
     [](const Operands& operands) { return operands.collectValues(CollectionKind::set, true); }},
};

/// The operators whose result, and not each element, is the receiver of the remaining path.
constexpr std::string_view selectingOperators[]{"@firstObject", "@lastObject", "@allKeys", "@allValues"};

Id selectFromCollection(Receiver collection, std::string_view name) {
    if (name == "@allKeys")
        return Dictionary::from(collection).keys();
    const Array elements = getCollectionElements(collection, name);
    return name == "@firstObject" ? elements.first() : name == "@lastObject" ? elements.last() : Id(elements);
}

[[noreturn]] void throwNotACollection(Receiver object, std::string_view operation) {
    throw Error(ErrorCode::typeMismatch,
                std::format("{} requires a collection, found {}", operation, classNameOf(object)));
}

} // namespace

Array getCollectionElements(Receiver collection, std::string_view operation) {
    const CollectionKind kind = getCollectionKind(collection);
    if (kind == CollectionKind::none)
        throwNotACollection(collection, operation);
    if (kind == CollectionKind::array)
        return Array::from(collection);
    const CollectionStorage& contents = getStorage(collection.word());
    CollectionBuilder builder(CollectionKind::array, contents.size);
    forEachElement(contents, [&](const Id* element) {
        builder.add(element[kind == CollectionKind::dictionary ? 1 : 0]);
    });
    return builder.finishAs<Array>();
}

Id applyOperator(Receiver collection, std::string_view name, std::string_view path,
                 const KeyLookupContext& context) {
    const NestingGuard guard("apply operators to");
    if (context.enums)
        context.enums->recordOperator(name);
    if (std::ranges::contains(selectingOperators, name)) {
        const Id selected = isNilOrNull(collection) ? Id() : selectFromCollection(collection, name);
        return path.empty() ? selected : getKeyPath(selected, path, context);
    }
    const auto* entry = std::ranges::find(collectionOperators, name, &CollectionOperator::name);
    if (entry == std::end(collectionOperators) && name != "@count")
        throw Error(
            ErrorCode::undefinedKey,
            std::format("unknown collection operator {0}; a key of that name is written \\{0}", name));
    if (isNilOrNull(collection))
        return {};
    if (name != "@count") {
        OperandResults results;
        Id result = entry->apply(
            {getCollectionElements(collection, name),
             path,
             {context.isDeclaredOnly, context.enums, context.results ? context.results : &results},
             !context.results});
        if (context.enums)
            context.enums->resultType = {};
        return result;
    }
    if (getCollectionKind(collection) == CollectionKind::none)
        throwNotACollection(collection, name);
    return static_cast<std::int64_t>(getStorage(collection.word()).size);
}

} // namespace carob::detail
