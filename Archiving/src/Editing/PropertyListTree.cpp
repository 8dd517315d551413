#include "PropertyListTree.h"

#include "Formats/PropertyList/PropertyListStream.h"
#include "TextPatch.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Foundation/KeyValueCoding.h>

namespace carob::detail {
namespace {

/// Calls `read` with `container` as its own type, because an immutable handle of a mutable one is a snapshot.
template <class Immutable, class Mutable> auto readContainer(const Id& container, auto read) {
    return container.is<Mutable>() ? read(Mutable::from(container)) : read(container.as<Immutable>());
}

} // namespace

PropertyListTree::PropertyListTree(const Data& file, const Limits& limits, Options options)
    : file_(file), limits_(limits), options_(options), source_(file, limits),
      original_(readValue(source_, {.limits = limits, .exactNumbers = options.exactNumbers})),
      root_(original_) {}

Id PropertyListTree::copyValue(const Id& node) const {
    return isMutableContainer(node) ? rebuildValue(node, false, limits_) : node;
}

NodeShape PropertyListTree::getShape(const Id& node) {
    return node.is<Dictionary>() ? NodeShape::keyed
           : node.is<Array>()    ? NodeShape::indexed
                                 : NodeShape::scalar;
}

Id PropertyListTree::findStoredKey(const AnyDictionary& dictionary, std::string_view key) const {
    // A path that adds a key probes each dictionary on it with joined keys, which need no linear search.
    const bool isJoinedKeys = key.find_first_of(".[") != std::string_view::npos &&
                              key.find_first_not_of("0123456789+-.:eTZ") != std::string_view::npos;
    if (options_.matchesNonStringKeys && getFormat() == PropertyListFormat::binary && !isJoinedKeys &&
        !dictionary.contains(key))
        for (const DictionaryEntry& entry : dictionary)
            if (!entry.key.is<String>() && plainText(entry.key) == key)
                return entry.key;
    return String(key);
}

Id PropertyListTree::findChild(const Id& node, std::string_view key) {
    return readContainer<Dictionary, MutableDictionary>(node, [&](const AnyDictionary& dictionary) {
        const Id child = dictionary[key];
        return child.isNil() && options_.matchesNonStringKeys ? dictionary[findStoredKey(dictionary, key)]
                                                              : child;
    });
}

std::size_t PropertyListTree::getMaxKeyLength(const Id& node) {
    return readContainer<Dictionary, MutableDictionary>(node, findMaxKeyLength);
}

void PropertyListTree::forEachKey(const Id& node, FunctionRef<void(std::string_view)> visit) {
    forEachStringKey(node.as<Dictionary>(), visit);
}

std::size_t PropertyListTree::getElementCount(const Id& node) {
    return readContainer<Array, MutableArray>(node, [](const AnyArray& array) { return array.size(); });
}

Id PropertyListTree::getElement(const Id& node, std::size_t index) {
    return readContainer<Array, MutableArray>(node,
                                              [&](const AnyArray& array) -> Id { return array[index]; });
}

void PropertyListTree::storeChild(const Id& mutableContainer, std::string_view key, Id child) const {
    if (mutableContainer.is<Array>())
        return MutableArray::from(mutableContainer).replace(indexInKey(key).value_or(0), std::move(child));
    const auto dictionary = MutableDictionary::from(mutableContainer);
    dictionary.set(findStoredKey(dictionary, key), std::move(child));
}

Id PropertyListTree::beginEdit(ContainerPath path) {
    Id container = root_ = toMutableContainer(root_);
    for (const KeyPathEdge& step : path) {
        Id child = toMutableContainer(step.node);
        storeChild(container, step.key, child);
        container = std::move(child);
    }
    isEdited_ = true;
    return container;
}

Id PropertyListTree::importValue(const Id& value) const {
    if (value.isNil())
        throw Error(ErrorCode::nilValue, "the new value is nil");
    return rebuildValue(value, false, limits_);
}

void PropertyListTree::setRoot(const Id& value) {
    root_ = importValue(value);
    isEdited_ = true;
}

void PropertyListTree::setChild(ContainerPath path, std::string_view key, const Id& value) {
    Id child = importValue(value);
    storeChild(beginEdit(path), key, std::move(child));
}

void PropertyListTree::insertElement(ContainerPath path, std::size_t index, const Id& value) {
    Id element = importValue(value);
    MutableArray::from(beginEdit(path)).insert(index, std::move(element));
    editedIndex_ = index;
}

void PropertyListTree::removeChild(ContainerPath path, std::string_view key) {
    const Id container = beginEdit(path);
    if (container.is<Array>()) {
        editedIndex_ = indexInKey(key);
        return MutableArray::from(container).removeAt(editedIndex_.value_or(0));
    }
    const auto dictionary = MutableDictionary::from(container);
    dictionary.remove(findStoredKey(dictionary, key));
}

void PropertyListTree::mergeValues(ContainerPath path, const Id& values) {
    const Id importedValues = importValue(values);
    std::vector<std::pair<Id, Id>> pendingMerges{{beginEdit(path), importedValues}};
    while (!pendingMerges.empty()) {
        const auto target = MutableDictionary::from(pendingMerges.back().first);
        const auto additions = pendingMerges.back().second.as<Dictionary>();
        pendingMerges.pop_back();
        for (const auto& [key, value] : additions) {
            const Id oldValue = target[key];
            const bool isNestedMerge = oldValue.is<Dictionary>() && value.is<Dictionary>();
            target.set(key, isNestedMerge
                                ? pendingMerges.emplace_back(toMutableContainer(oldValue), value).first
                                : value);
        }
    }
}

/// Whether `file` contains `text` in the original format, or else the edited value in another format.
bool PropertyListTree::isReadBackCorrectly(const Data& file, const Data& text) const {
    try {
        SourceFile reread(file, limits_);
        const bool isStrings = getFormat() == PropertyListFormat::strings;
        return (reread.format() == (isStrings ? PropertyListFormat::openStep : getFormat()) &&
                reread.content() == text) ||
               readValue(reread, {.limits = limits_}) == root_;
    } catch (const Error&) {
        return false;
    }
}

/// An edit can move text to the start of the file that looks like the signature of another format or
/// encoding. An empty comment before the text prevents that.
Data PropertyListTree::encodeVerifiedText(const Data& text) const {
    if (Data file = source_.encodeContent(text); isReadBackCorrectly(file, text))
        return file;
    const Data prefixedText = Data::adopt("/**/" + std::string(text.view()));
    if (Data file = source_.encodeContent(prefixedText); isReadBackCorrectly(file, prefixedText))
        return file;
    throw Error(ErrorCode::unsupported, "the edited text would not parse as the edited value");
}

Data PropertyListTree::serialize() const {
    if (!isEdited_)
        return file_;
    const auto writeWholeValue = [&] { return writePropertyList(root_, getFormat(), {.limits = limits_}); };
    SourceFile source = source_;
    if (getFormat() == PropertyListFormat::binary)
        return source.encodeContent(writeWholeValue());
    try {
        return encodeVerifiedText(
            patchText(source, original_, root_, limits_, editedIndex_, options_.exactNumbers));
    } catch (const Error& error) {
        if (error.code() != ErrorCode::unsupported && error.code() != ErrorCode::limitExceeded)
            throw;
        // The writer reports the same error with its key path, unless it first rejects a value that only the
        // reader accepts.
        try {
            static_cast<void>(writeWholeValue());
        } catch (const Error& locatedError) {
            if (locatedError.code() == ErrorCode::limitExceeded || locatedError.message() == error.message())
                throw;
        }
        throw;
    }
}

} // namespace carob::detail
