#include "Fingerprint.h"

#include "Layouts.h"

#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Foundation/String.h>

#include <algorithm>

namespace carob::detail {
namespace {

Fingerprint fingerprintBytes(const void* bytes, std::size_t size) {
    return std::hash<std::string_view>{}({static_cast<const char*>(bytes), size});
}

Fingerprint fingerprintText(std::string_view text) {
    return fingerprintBytes(text.data(), text.size());
}

Fingerprint combineFingerprints(std::span<const Fingerprint> parts) {
    return fingerprintBytes(parts.data(), parts.size_bytes());
}

} // namespace

Fingerprint Fingerprinter::hashAddress(Word word) const {
    if (originals_)
        if (const auto original = originals_->find(word); original != originals_->end())
            return original->second;
    return word;
}

Fingerprint Fingerprinter::hashObject(const Id& object) const {
    if (object.is<String>())
        return fingerprintText(object.as<String>().str());
    const FoundationClass* cls =
        isInstance(object.word()) ? findFoundationClass(originalClassOf(object)) : nullptr;
    return cls && cls->kind == RecordKind::value ? fingerprintText(archive(object).view())
                                                 : hashAddress(object.word());
}

std::vector<Fingerprint> Fingerprinter::hashElements(const Type& type, const void* container) const {
    std::vector<Fingerprint> fingerprints(type.container->size(container));
    ElementCursor elements(type, container);
    for (std::size_t i = 0; i < fingerprints.size(); ++i)
        fingerprints[i] = hashValue(*type.element, elements[i]);
    return fingerprints;
}

Fingerprint Fingerprinter::hashValue(const Type& type, const void* value) const {
    const StructDepthGuard guard(type);
    std::vector<Fingerprint> parts;
    switch (type.kind) {
    case TypeKind::string: return fingerprintText(*static_cast<const std::string*>(value));
    case TypeKind::weak: return hashAddress(static_cast<const WeakHandle*>(value)->word());
    case TypeKind::object: {
        const Word word = static_cast<const Handle*>(value)->word();
        return hashObject(isInstance(word) ? Id(toInstance(word)) : Id(Adopt{}, word));
    }
    case TypeKind::represented: {
        const AnyValue representation(*type.element);
        type.representation->encode(value, representation.get());
        return hashValue(*type.element, representation.get());
    }
    case TypeKind::optional:
    case TypeKind::sequence: return combineFingerprints(hashElements(type, value));
    case TypeKind::record:
        for (const RecordField& field : type.fields)
            if (!field.isTransient)
                parts.push_back(hashValue(*field.type, field.address(value)));
        return combineFingerprints(parts);
    case TypeKind::set:
    case TypeKind::map:
        type.container->forEach(value, [&](const void* key, const void* element) {
            const Fingerprint entry[]{type.key ? hashValue(*type.key, key) : 0,
                                      hashValue(*type.element, element)};
            parts.push_back(combineFingerprints(entry));
        });
        std::ranges::sort(parts);
        return combineFingerprints(parts);
    default: return fingerprintBytes(value, type.size);
    }
}

} // namespace carob::detail
