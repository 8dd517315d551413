#pragma once

#include "Support/ExpansionLimit.h"
#include "Support/LimitChecks.h"
#include "Support/WalkStack.h"
#include "ValueStream.h"
#include "ValueTypes.h"

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/detail/StoredValues.h>

#include <algorithm>

namespace carob::detail {

/// Returns a container's slots. A removed element is nil, and a dictionary's keys and values alternate.
inline std::span<const Id> getSlots(const Id& container, bool isDictionary) noexcept {
    const CollectionStorage& contents = getStorage(container.word());
    return {contents.data(), std::size_t{contents.used} * (isDictionary ? 2 : 1)};
}

[[nodiscard]] Error makeContainerCycleError();

/// Throws if `root` has a cycle, or if its size with shared values expanded exceeds the limit.
[[gnu::noinline]] void checkValueExpansion(const Id& root, const Limits& limits);

/// Implements emitValue(). If `Sink` is a final class, the calls to it are direct.
template <class Sink> class ValueEmitter {
public:
    ValueEmitter(const Id& root, Sink& sink, const Limits& limits, bool sortKeys)
        : root_(root), sink_(sink), limits_(limits), sortKeys_(sortKeys),
          uncheckedSize_(limits.maxExpandedSize / 4) {}

    void run() {
        try {
            emitElement(root_);
            while (!openContainers_.empty())
                emitElements();
        } catch (Error& error) {
            if (error.code() != ErrorCode::limitExceeded)
                addKeyPath(error);
            throw;
        }
    }

private:
    struct Frame {
        const Id* begin;
        const Id* next;
        const Id* end;
        Word word;
        ContainerKind kind;
    };

    /// Emits the innermost container's elements until it ends or a nested container opens.
    void emitElements() {
        Frame& frame = openContainers_.top();
        const ContainerKind kind = frame.kind;
        const std::size_t step = kind == ContainerKind::dictionary ? 2 : 1;
        while (frame.next != frame.end) {
            const Id* entry = std::exchange(frame.next, frame.next + step);
            if (entry->isNil())
                continue;
            if (step == 2)
                emitKey(*entry);
            if (emitElement(entry[step - 1]))
                return;
        }
        openContainers_.pop();
        if (sortKeys_ && kind == ContainerKind::dictionary)
            sorted_.pop_back();
        sink_.end(kind);
    }

    [[gnu::always_inline]] void emitKey(const Id& key) {
        if (tagOf(key.word()) == Tag::string)
            return sink_.key(viewShortString(key));
        isString(key.word()) ? sink_.key(countText(key)) : emitNonStringKey(key);
    }

    [[gnu::noinline]] void emitNonStringKey(const Id& key) {
        if (isContainerType(getType(key)))
            throw Error(ErrorCode::unsupported, "a property list cannot hold a container as a key");
        sink_.otherKey();
        emitElement(key);
    }

    /// Returns whether it opened a container.
    [[gnu::always_inline]] bool emitElement(const Id& value) {
        const Word word = value.word();
        if (tagOf(word) == Tag::string)
            sink_.string(viewShortString(value));
        else if (tagOf(word) == Tag::integer)
            sink_.integer(decodeImmediateInteger(word));
        else if (tagOf(word) == Tag::real)
            sink_.real(unpackDouble(word));
        else if (isBooleanWord(word))
            sink_.boolean(word == trueWord);
        else if (hasStorage<StringObject>(word))
            sink_.string(countText(value));
        else
            return emitByClass(value);
        return false;
    }

    /// Returns whether it opened a container.
    [[gnu::always_inline]] bool emitByClass(const Id& value) {
        const PropertyListType type = getType(value);
        if (!isContainerType(type)) {
            emitScalar(value, type);
            return false;
        }
        openContainer(value, type == PropertyListType::dictionary ? ContainerKind::dictionary
                             : type == PropertyListType::array    ? ContainerKind::array
                                                                  : ContainerKind::set);
        return true;
    }

    [[gnu::noinline]] void emitScalar(const Id& value, PropertyListType type) {
        const Word word = value.word();
        switch (type) {
        case PropertyListType::null: sink_.null(); break;
        case PropertyListType::boolean:
        case PropertyListType::integer:
        case PropertyListType::real:
            isNumber(word) ? emitNumber(Number::from(value))
                           : sink_.numberLiteral(value.as<NumberLiteral>()->text());
            break;
        case PropertyListType::string: sink_.string(countText(value)); break;
        case PropertyListType::date: sink_.date(Date::from(value).referenceSeconds()); break;
        case PropertyListType::data: {
            const Data data = Data::from(value);
            addExpandedBytes(data.size());
            sink_.data(data.view());
            break;
        }
        case PropertyListType::uid: sink_.uid(getValueStorage<Uid>(word).value()); break;
        default: break;
        }
    }

    void emitNumber(const Number& number) {
        const Scalar scalar = number.scalar();
        switch (number.kind()) {
        case Number::Kind::boolean: return sink_.boolean(number.boolValue());
        case Number::Kind::signedInteger: return sink_.integer(scalar.integer);
        case Number::Kind::unsignedInteger:
            return scalar.unsignedValue >> 63 != 0
                       ? sink_.unsignedInteger(scalar.unsignedValue)
                       : sink_.integer(static_cast<std::int64_t>(scalar.unsignedValue));
        case Number::Kind::float32: return sink_.real32(static_cast<float>(scalar.real));
        case Number::Kind::float64: return sink_.real(scalar.real);
        }
    }

    [[gnu::always_inline]] PropertyListType getType(const Id& value) {
        if (value.isNil())
            return PropertyListType::null;
        const Class cls = classOf(value);
        for (const auto& [cached, type] : cachedTypes_)
            if (cached == cls)
                return type;
        return cacheType(value, cls);
    }

    [[gnu::noinline]] PropertyListType cacheType(const Id& value, Class cls) {
        const auto type = propertyListTypeOf(value);
        if (!type)
            throw Error(ErrorCode::unsupported,
                        "a property list cannot hold an object of class " + std::string(cls.name()));
        // Numbers of every kind have one class, so they are all `integer` here.
        cachedTypes_.emplace_back(cls, value.is<Number>() ? PropertyListType::integer : *type);
        return cachedTypes_.back().second;
    }

    std::string_view countText(const Id& value) {
        const std::string_view text = stringBytes(value);
        addExpandedBytes(text.size());
        return text;
    }

    [[gnu::always_inline]] void openContainer(const Id& container, ContainerKind kind) {
        // Comparing with the ancestor at a power-of-two depth detects any cycle (Brent's algorithm).
        if (!openContainers_.empty() &&
            openContainers_.begin()[std::bit_floor(openContainers_.size()) - 1].word == container.word())
            [[unlikely]]
            throw makeContainerCycleError();
        if (openContainers_.size() >= limits_.maxDepth) [[unlikely]] {
            checkValueExpansion(root_, limits_); // Throws instead if the cause is a long cycle.
            throw makeDepthError(limits_);
        }
        std::span<const Id> slots = getSlots(container, kind == ContainerKind::dictionary);
        addExpandedBytes(expandedValueSize * slots.size());
        if (sortKeys_ && kind == ContainerKind::dictionary)
            slots = sortSlots(slots);
        sink_.begin(kind);
        openContainers_.push(slots.data(), slots.data(), slots.data() + slots.size(), container.word(), kind);
    }

    /// Keys that are not strings come last, in their order.
    [[gnu::noinline]] std::span<const Id> sortSlots(std::span<const Id> slots) {
        std::vector<std::pair<std::optional<String>, const Id*>> order;
        for (std::size_t i = 0; i < slots.size(); i += 2)
            if (!slots[i].isNil())
                order.emplace_back(
                    slots[i].is<String>() ? std::optional(String::from(slots[i])) : std::nullopt, &slots[i]);
        std::sort(order.begin(), order.end(), [](const auto& a, const auto& b) {
            return a.first && b.first ? *a.first < *b.first : a.first || (!b.first && a.second < b.second);
        });
        std::vector<Id>& result = sorted_.emplace_back();
        for (const auto& [key, entry] : order)
            result.insert(result.end(), entry, entry + 2);
        return result;
    }

    /// The whole value is measured once, and only if the emitted size exceeds `uncheckedSize_`.
    void addExpandedBytes(std::size_t size) {
        if (size <= uncheckedSize_) [[likely]] {
            uncheckedSize_ -= size;
            return;
        }
        checkValueExpansion(root_, limits_);
        uncheckedSize_ = SIZE_MAX;
    }

    void addKeyPath(Error& error) const {
        constexpr std::size_t maxPathLength = 1024;
        for (std::size_t level = std::min(openContainers_.size(), maxPathLength); level-- > 0;) {
            const Frame& frame = openContainers_.begin()[level];
            if (frame.kind == ContainerKind::dictionary) {
                const Id& key = frame.next[-2];
                error.prependKey(escapeKey(key.is<String>() ? String::from(key).str() : describe(key)));
            } else {
                error.prependIndex(static_cast<std::size_t>(std::count_if(
                    frame.begin, frame.next - 1, [](const Id& slot) { return !slot.isNil(); })));
            }
        }
    }

    const Id& root_;
    Sink& sink_;
    const Limits& limits_;
    bool sortKeys_;
    std::size_t uncheckedSize_;
    WalkStack<Frame> openContainers_;
    std::vector<std::vector<Id>> sorted_;
    std::vector<std::pair<Class, PropertyListType>> cachedTypes_;
};

} // namespace carob::detail
