#include "StoredArchive.h"

#include "Formats/PropertyList/PropertyListStream.h"
#include "Formats/Translation/TranslatedArchive.h"
#include "StoredRecordReader.h"

#include <algorithm>
#include <format>

namespace carob::detail {

namespace {

/// Compares two short ranges of the file. The file's trailer makes it safe to read a word past their ends.
[[gnu::always_inline]] inline bool areBytesEqual(const char* left, const char* right,
                                                 std::size_t size) noexcept {
    const auto difference = [&](std::size_t offset) {
        return loadBigEndian(left + offset, 8) ^ loadBigEndian(right + offset, 8);
    };
    std::size_t offset = 0;
    for (; offset + 8 <= size; offset += 8)
        if (difference(offset) != 0)
            return false;
    return offset == size || difference(offset) >> (64 - 8 * (size - offset)) == 0;
}

[[noreturn, gnu::noinline]] void throwKeyIsNotString(std::size_t position) {
    throw Error(ErrorCode::syntax, std::format("key {} of a record is not a string", position));
}

[[noreturn, gnu::noinline]] void throwNotArrayOfStrings(std::string_view key) {
    throw Error(ErrorCode::syntax, std::format("{} is not an array of strings", key));
}

} // namespace

const std::shared_ptr<const ArchivedClass>& StoredClass::share() const {
    if (!sharedCopy)
        sharedCopy = std::make_shared<const ArchivedClass>(
            ArchivedClass{std::string(name), {chain.begin(), chain.end()}, {hints.begin(), hints.end()}});
    return sharedCopy;
}

Error makeNotAnArchiveError(std::string_view reason) {
    return {ErrorCode::syntax, "this property list is not a keyed archive: " + std::string(reason)};
}

Error makeInlineDepthError() {
    return {ErrorCode::limitExceeded,
            "inline containers nest more than " + std::to_string(maxInlineDepth) + " deep in one record"};
}

[[gnu::always_inline]] inline RecordShape& StoredArchive::getShape(const BinaryObject& dictionary) {
    const std::string_view references(dictionary.content, dictionary.count() * view_.referenceWidth());
    std::size_t hash = references.size();
    if (!references.empty())
        hash += 5U * static_cast<unsigned char>(references[view_.referenceWidth() - 1]) +
                11U * static_cast<unsigned char>(references.back());
    ShapeCacheEntry& cached = shapeCache_.getSlot(hash);
    addExpandedBytes(references.size());
    if (!cached.shape || cached.size != references.size() ||
        !areBytesEqual(cached.references, references.data(), cached.size)) [[unlikely]]
        cached = {references.data(), references.size(), &getShapeSlowPath(dictionary, references)};
    return *cached.shape;
}

[[gnu::always_inline]] inline BinaryObject StoredArchive::getStringKey(const BinaryObject& dictionary,
                                                                       std::size_t position) const {
    const char* start = view_.locateObject(view_.reference(dictionary, position));
    if (const unsigned low = static_cast<unsigned char>(*start) ^ marker::latin1; low <= marker::longCount)
        [[likely]]
        return view_.readCountedObject(BinaryKind::latin1, start, low, 1);
    const BinaryObject key = view_.readObject(start);
    if (!key.isString())
        throwKeyIsNotString(position);
    return key.copy();
}

/// Returns the first value of each of the ASCII `keys`. It is for a dictionary that is read once, and so
/// needs no shape.
template <std::size_t Count>
[[gnu::always_inline]] inline std::array<std::optional<BinaryObject>, Count>
StoredArchive::findFields(const BinaryObject& dictionary, const std::array<std::string_view, Count>& keys) {
    addExpandedBytes(dictionary.count() * sizeof(Id));
    std::array<std::optional<BinaryObject>, Count> fields;
    for (std::size_t position = 0; position < dictionary.count(); ++position) {
        const BinaryObject key = getStringKey(dictionary, position);
        const std::string_view name = key.kind == BinaryKind::latin1 ? key.bytes() : getText(key);
        std::size_t match = Count;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < Count; ++i)
            match = isSameKey(name, keys[i]) ? i : match;
        if (match != Count && !fields[match])
            fields[match] = getElement(dictionary, dictionary.count() + position);
    }
    return fields;
}

StoredArchive::StoredArchive(const Data& file, const Limits& limits)
    : limits_(limits),
      bytes_(BinaryView::recognizes(file.view()) ? file : toBinaryPropertyList(file, limits)),
      view_(bytes_.view()), expansionLimit_(bytes_.size(), limits) {
    readEnvelope();
    for (std::size_t i = 0; i < top_.fields.count(); ++i) {
        const BinaryObject root = getField(top_, i);
        if (root.kind != BinaryKind::dictionary || root.count() != 1 || getShape(root).keys[0] != "CF$UID")
            continue;
        // The UIDs are `CF$UID` dictionaries, as in XML. ArchiveDocument converts them.
        bytes_ = ArchiveDocument::read(bytes_, limits).write();
        view_ = BinaryView(bytes_.view());
        shapeCache_.clear();
        shapesByReferences_.clear();
        shapes_.clear();
        readEnvelope();
        break;
    }
}

void StoredArchive::readEnvelope() {
    const BinaryObject root = view_.object(view_.top());
    if (root.kind != BinaryKind::dictionary)
        throw makeNotAnArchiveError("it is not a dictionary");
    static constexpr std::array<std::string_view, 3> keys{"$archiver", "$objects", "$top"};
    const auto fields = findFields(root, keys);
    const auto requireField = [&](std::size_t index) -> const BinaryObject& {
        if (const auto& field = fields[index])
            return *field;
        throw makeNotAnArchiveError("it has no " + std::string(keys[index]));
    };
    const BinaryObject& archiver = requireField(0);
    archiverName_ = archiver.isString() ? getText(archiver) : archiverName;
    objects_ = requireField(1);
    const BinaryObject& top = requireField(2);
    if (objects_.kind != BinaryKind::array)
        throw makeNotAnArchiveError("$objects is not an array");
    if (top.kind != BinaryKind::dictionary)
        throw makeNotAnArchiveError("$top is not a dictionary");
    top_ = getClasslessRecord(top);
}

RecordShape& StoredArchive::getShapeSlowPath(const BinaryObject& dictionary, std::string_view references) {
    if (!shapesByReferences_.empty())
        if (const auto found = shapesByReferences_.find(references); found != shapesByReferences_.end())
            return *found->second;
    const std::size_t oldShapeCount = shapes_.size();
    RecordShape& shape = internShape(dictionary);
    if (shapes_.size() != oldShapeCount) // Most shapes never miss the first-level cache again.
        return shape;
    // A file that does not deduplicate its keys has different references in every record.
    constexpr std::size_t maxCachedCount = 1024;
    if (shapesByReferences_.size() == maxCachedCount)
        shapesByReferences_.clear();
    return *shapesByReferences_.emplace(references, &shape).first->second;
}

bool StoredArchive::KeyListLess::operator()(std::span<const std::string_view> a,
                                            std::span<const std::string_view> b) const noexcept {
    return a.size() != b.size() ? a.size() < b.size()
                                : std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
}

RecordShape& StoredArchive::internShape(const BinaryObject& dictionary) {
    std::pmr::polymorphic_allocator<> allocator(&arena_);
    if (unusedKeys_.size() < dictionary.count()) {
        const std::size_t capacity = std::max({dictionary.count(), 2 * unusedKeys_.size(), std::size_t{32}});
        unusedKeys_ = {allocator.allocate_object<std::string_view>(capacity), capacity};
    }
    const std::span<std::string_view> keys = unusedKeys_.first(dictionary.count());
    std::forward_list<std::string> converted;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const BinaryObject key = getStringKey(dictionary, i);
        const std::string_view name = getText(key);
        std::construct_at(
            &keys[i], name.data() == key.content ? name : std::string_view(converted.emplace_front(name)));
    }
    const auto next = shapes_.lower_bound(keys);
    if (next != shapes_.end() && std::ranges::equal(next->first, keys))
        return *next->second;
    convertedNames_.splice_after(convertedNames_.before_begin(), converted);
    unusedKeys_ = unusedKeys_.subspan(keys.size());
    return *shapes_.emplace_hint(next, keys, allocator.new_object<RecordShape>(shapes_.size(), keys, arena_))
                ->second;
}

std::string_view StoredArchive::findTextSlowPath(std::size_t reference, TextCacheEntry& cached) {
    const char* start = locateValue(reference);
    const unsigned low = static_cast<unsigned char>(*start) ^ marker::latin1;
    BinaryObject stored{};
    if (low <= marker::longCount) [[likely]]
        stored = view_.readCountedObject(BinaryKind::latin1, start, low, 1);
    if (stored.kind != BinaryKind::latin1 || isSameKey(stored.bytes(), nilText))
        stored = resolve(view_.object(reference));
    if (!stored.isString())
        return {};
    const std::string_view text = getText(stored);
    if (text.data() == stored.content && text.size() <= UINT32_MAX)
        cached = {text.data(), static_cast<std::uint32_t>(text.size()),
                  static_cast<std::uint32_t>(reference + 1)};
    return text;
}

StoredRecord StoredArchive::getRecord(const BinaryObject& dictionary) {
    RecordShape& shape = getShape(dictionary);
    StoredRecord result{dictionary.copy(), &shape, nullptr};
    if (shape.classPosition == noPosition)
        return result;
    const std::size_t reference = view_.reference(dictionary, dictionary.count() + shape.classPosition);
    if (reference != shape.lastClassReference) [[unlikely]] {
        shape.lastClass = &getClass(view_.object(reference));
        shape.lastClassReference = reference;
    }
    result.cls = shape.lastClass;
    return result;
}

StoredRecord StoredArchive::getClasslessRecord(const BinaryObject& dictionary) {
    return {dictionary, &getShape(dictionary), nullptr};
}

const StoredClass& StoredArchive::getClass(const BinaryObject& uid) {
    if (uid.kind != BinaryKind::uid)
        throw Error(ErrorCode::syntax, "expected a UID for $class, and found " +
                                           (uid.isContainer() ? "a container" : describe(uid)));
    const ObjectIndex index = getObjectIndex(uid);
    if (const auto found = classes_.find(index); found != classes_.end())
        return found->second;
    const BinaryObject entry = resolve(uid);
    static constexpr std::array<std::string_view, 4> keys{"$classname", "$classes", "$classhints",
                                                          opaqueClassKey};
    const auto [storedName, chain, hints, opaqueMark] =
        findFields(entry.kind == BinaryKind::dictionary ? entry : BinaryObject{}, keys);
    if (!storedName || !storedName->isString())
        throw Error(ErrorCode::syntax,
                    std::format("$class refers to object {}, which has no $classname", index));
    const std::string_view name = readName(*storedName);
    StoredClass cls{.name = name,
                    .chain = readNames(chain, keys[1]),
                    .hints = readNames(hints, keys[2]),
                    .index = classes_.size(),
                    .foundation = opaqueMark ? nullptr : findFoundationClassByName(name),
                    .isOpaque = opaqueMark.has_value()};
    return classes_.emplace(index, std::move(cls)).first->second;
}

/// Like getText(), but the result is valid as long as the archive.
[[gnu::always_inline]] inline std::string_view StoredArchive::readName(const BinaryObject& string) {
    const std::string_view name = getText(string);
    return name.data() == string.content ? name : std::string_view(convertedNames_.emplace_front(name));
}

std::span<const std::string_view> StoredArchive::readNames(const std::optional<BinaryObject>& field,
                                                           std::string_view key) {
    if (!field)
        return {};
    const BinaryObject& list = *field;
    if (list.kind != BinaryKind::array)
        throwNotArrayOfStrings(key);
    addExpandedBytes(list.count() * sizeof(std::string));
    auto* names = std::pmr::polymorphic_allocator<std::string_view>(&arena_).allocate(list.count());
    for (std::size_t i = 0; i < list.count(); ++i) {
        const BinaryObject name = getElement(list, i);
        if (!name.isString())
            throwNotArrayOfStrings(key);
        std::construct_at(names + i, readName(name));
    }
    return {names, list.count()};
}

StoredMembers StoredArchive::getMembers(const StoredRecord& stored) {
    StoredMembers result;
    if (!stored.cls) {
        const BinaryObject& value = stored.fields;
        const bool isDictionary = value.kind == BinaryKind::dictionary;
        result.kind = isDictionary                      ? RecordKind::dictionary
                      : value.kind == BinaryKind::array ? RecordKind::array
                                                        : RecordKind::set;
        result.keys = result.objects = value;
        result.firstObject = isDictionary ? value.count() : 0;
    } else {
        if (!stored.cls->foundation || !stored.cls->foundation->isCollection())
            return result;
        const RecordShape& shape = *stored.shape;
        result.kind = stored.cls->foundation->kind;
        const bool hasKeys = result.kind == RecordKind::dictionary;
        if (shape.objectsPosition == noPosition || shape.keys.size() != (hasKeys ? 3U : 2U) ||
            (hasKeys && shape.keysPosition == noPosition) || result.kind == RecordKind::countedSet)
            return getNumberedMembers(stored);
        const BinaryObject objects = getField(stored, shape.objectsPosition);
        result.objects = objects.copy();
        result.keys = hasKeys ? getField(stored, shape.keysPosition) : objects.copy();
        if (result.objects.kind != BinaryKind::array || result.keys.kind != BinaryKind::array ||
            result.keys.count() != result.objects.count())
            return getNumberedMembers(stored);
    }
    result.count = result.objects.count();
    addExpandedBytes(result.count * sizeof(Id));
    return result;
}

void StoredArchive::cacheCollectionLayout(const BinaryObject& record, const StoredMembers& members) {
    const bool isInlineContainer = members.objects.content == record.content;
    if (members.numbered || isInlineContainer ||
        1 + 2 * record.count() * view_.referenceWidth() > RecordPattern::maxSize)
        return;
    const char* start = record.content - 1;
    if (static_cast<unsigned char>(*start) !=
        (marker::dictionary | record.count())) // The count is an object.
        return;
    CollectionLayout& layout = getCollectionLayout(members.kind);
    if (layout.pattern.matches(start))
        return;
    const RecordShape& shape = getShape(record);
    layout = {{start, record.count(), shape.classPosition, view_.referenceWidth()},
              record.count() + shape.objectsPosition,
              record.count() + shape.keysPosition};
}

StoredMembers StoredArchive::getNumberedMembers(const StoredRecord& record) {
    StoredRecordReader reader(*this, record);
    StoredMembers result;
    result.kind = record.cls->foundation->kind;
    result.numbered = std::make_unique<RecordContents>(readContents(result.kind, reader));
    result.count = result.numbered->objects.size();
    result.hasUnknownKeys = reader.hasUnreadKeys();
    addExpandedBytes(result.count * sizeof(Id));
    return result;
}

void StoredArchive::forEachReference(const BinaryObject& field, FunctionRef<void(ObjectIndex)> visit,
                                     std::size_t depth) {
    if (field.kind == BinaryKind::uid)
        return visit(getObjectIndex(field));
    if (!field.isContainer())
        return addExpandedBytes(field.contentSize());
    if (depth == maxInlineDepth)
        throw makeInlineDepthError();
    const std::size_t count = field.count() * (field.kind == BinaryKind::dictionary ? 2 : 1);
    addExpandedBytes(count * sizeof(Id));
    for (std::size_t i = 0; i < count; ++i)
        forEachReference(getElement(field, i), visit, depth + 1);
}

Id StoredArchive::decodeScalar(const BinaryObject& value) {
    if (value.isContainer() || value.kind == BinaryKind::uid)
        throw Error(ErrorCode::syntax, "expected a scalar value, and found " + describe(value));
    addExpandedBytes(value.contentSize());
    return value.toScalarValue(scratch_);
}

std::string StoredArchive::describe(const BinaryObject& value) {
    switch (value.kind) {
    case BinaryKind::null: return "nil";
    case BinaryKind::date: return "a date";
    case BinaryKind::uid: return "a UID";
    case BinaryKind::data: return "data";
    case BinaryKind::latin1:
    case BinaryKind::utf16: return "a string";
    case BinaryKind::array: return "an array";
    case BinaryKind::set: return "a set";
    case BinaryKind::dictionary: {
        const StoredClass* cls = getRecord(value).cls;
        return cls ? "an object of class " + std::string(cls->name) : "a dictionary";
    }
    default: return "a number";
    }
}

void StoredArchive::throwIndexOutOfRange(std::uint64_t index) const {
    throw Error(ErrorCode::syntax,
                std::format("reference to object {} is out of range (object count {})", index, size()));
}

} // namespace carob::detail
