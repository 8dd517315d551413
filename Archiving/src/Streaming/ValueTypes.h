#pragma once

#include "ValueSink.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>

namespace carob::detail {

/// Moves a value into an Id, with no retain or release.
template <class Value> Id moveToId(Value value) noexcept {
    return {Adopt{}, value.leakWord()};
}

/// Returns a String of the valid UTF-8 `text`. A short one needs no call.
[[gnu::always_inline]] inline Id makeStringValue(std::string_view text) {
    return text.size() <= shortStringCapacity ? Id(Adopt{}, encodeShortString(text))
                                              : moveToId(String::fromValidUTF8(text));
}

constexpr CollectionKind selectCollectionKind(ContainerKind kind) noexcept {
    return kind == ContainerKind::dictionary ? CollectionKind::dictionary
           : kind == ContainerKind::set      ? CollectionKind::set
                                             : CollectionKind::array;
}

constexpr bool isContainerType(PropertyListType type) noexcept {
    return type >= PropertyListType::array;
}

/// Converts the valid UTF-8 `text` to a String. A large `text` is released while it is copied, and is left
/// empty.
[[nodiscard]] String takeStringFromBuffer(std::string& text);

/// A sink that converts each scalar to an object and passes it to `Derived::add`.
template <class Derived> class ObjectSink : public ValueSink {
public:
    void null() final { addValue(Null()); }
    void boolean(bool value) final { addValue(Number(value)); }
    void integer(std::int64_t value) final { addValue(Number(value)); }
    void unsignedInteger(std::uint64_t value) final { addValue(Number(value)); }
    void real(double value) final { addValue(Number(value)); }
    void real32(float value) final { addValue(Number(value)); }
    void numberLiteral(std::string_view text) final {
        static_cast<Derived&>(*this).add(make<NumberLiteral>(text));
    }
    void date(double seconds) final { addValue(Date::fromReferenceSeconds(seconds)); }
    void data(std::string_view bytes) final { addValue(Data(bytes)); }
    void takeData(std::string& bytes) final {
        // The source's buffer may have unused capacity, which is acceptable only for a large value.
        const bool shouldAdopt =
            bytes.size() >= std::size_t{1} << 20U && bytes.size() >= bytes.capacity() / 2;
        addValue(shouldAdopt ? Data::adopt(std::exchange(bytes, {})) : Data(bytes));
    }
    void string(std::string_view text) final { static_cast<Derived&>(*this).add(makeStringValue(text)); }
    void takeString(std::string& text) final { addValue(takeStringFromBuffer(text)); }
    void uid(std::uint32_t value) final { static_cast<Derived&>(*this).add(make<Uid>(value)); }

private:
    friend Derived;
    explicit ObjectSink(bool ranges = false) noexcept : ValueSink(ranges) {}

    template <class Value> void addValue(Value value) {
        static_cast<Derived&>(*this).add(moveToId(std::move(value)));
    }
};

} // namespace carob::detail
