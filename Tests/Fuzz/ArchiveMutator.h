#pragma once

// Mutating bytes usually invalidates the property list around an archive, so this mutates its records.

#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include <algorithm>
#include <random>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t capacity);

namespace carob::fuzz {

class ArchiveMutator {
public:
    /// `keys` and `classes` are tried beside Foundation's. Throws if `file` is not an archive.
    ArchiveMutator(const Data& file, unsigned seed, const Array& keys, const Array& classes)
        : root_(readPropertyList(file, {.limits = limits, .mutableContainers = true}).as<Dictionary>()),
          objects_(root_["$objects"].as<MutableArray>()), random_(seed) {
        keys_.appendAll(keys);
        classes_.appendAll(classes);
        collect(root_["$top"]);
        collect(objects_);
    }

    /// The archive with a few changes, as a binary property list.
    [[nodiscard]] Data mutated() {
        for (std::size_t left = 1 + below(3); left != 0; --left) {
            const Id container = anyOf(containers_);
            if (container.is<MutableDictionary>())
                change(container.as<MutableDictionary>());
            else
                change(container.as<MutableArray>());
        }
        return writePropertyList(root_);
    }

private:
    static constexpr Limits limits{.maxDecompressedSize = 1U << 16U, .maxExpandedSize = 1U << 16U};

    void collect(const Id& value) {
        if (value.is<MutableDictionary>()) {
            containers_.append(value);
            const auto entries = value.as<Dictionary>();
            for (const auto& [key, member] : entries) {
                keys_.append(key);
                collect(member);
            }
        } else if (value.is<MutableArray>()) {
            containers_.append(value);
            const auto members = value.as<Array>();
            for (const Id& member : members)
                collect(member);
        } else if (!value.isNil() && !value.is<Uid>()) {
            leaves_.append(value);
        }
    }

    void change(const MutableDictionary& record) {
        const Id key = record.empty() || below(2) == 0 ? anyOf(keys_) : anyOf(record.keys());
        if (below(5) == 0)
            record.remove(key);
        else
            record.set(key, key == Id("$classname") ? anyOf(classes_) : newValue());
    }

    void change(const MutableArray& list) {
        if (list.empty() || below(3) == 0)
            list.append(newValue());
        else if (below(4) == 0)
            list.removeLast();
        else
            list.replace(below(list.size()), newValue());
    }

    /// Never returns an existing container, which could then contain itself.
    Id newValue() {
        switch (below(12)) {
        case 0: return anyOf(leaves_);
        case 1: return Array{newValue()};
        case 2: return Dictionary{{anyOf(keys_), newValue()}};
        case 3: return add(anyOf(keys_));
        case 4: return add(Dictionary{{"$class", newClass()}, {anyOf(keys_), newValue()}});
        case 5: return add(Dictionary{{"$class", newClass()}, {"NS.objects", Array{anyUid()}}});
        case 6:
            return add(Dictionary{{"$class", newClass()},
                                  {"NS.keys", Array{add(anyOf(keys_))}},
                                  {"NS.objects", Array{anyUid()}}});
        default: return anyUid();
        }
    }

    Id newClass() { return add(Dictionary{{"$classname", anyOf(classes_)}}); }
    Id anyUid() { return make<Uid>(static_cast<std::uint32_t>(below(objects_.size() + 1))); }

    Id add(const Id& entry) {
        objects_.append(entry);
        return make<Uid>(static_cast<std::uint32_t>(objects_.size() - 1));
    }

    Id anyOf(const Array& choices) { return choices[below(choices.size())]; }
    std::size_t below(std::size_t limit) { return random_() % limit; }

    Dictionary root_;
    MutableArray objects_;
    MutableArray keys_{"NS.string",   "NS.time", "NS.data",  "NS.object.0", "NS.key.0",
                       "NS.relative", "NS.base", "NSString", "NSAttributes"};
    MutableArray classes_{
        "Stranger",        "NSArray",           "NSMutableArray", "NSDictionary", "NSMutableDictionary",
        "NSSet",           "NSMutableSet",      "NSOrderedSet",   "NSCountedSet", "NSString",
        "NSMutableString", "NSMutableData",     "NSDate",         "NSURL",        "NSNull",
        "NSValue",         "NSAttributedString"};
    MutableArray containers_;
    MutableArray leaves_{0, Null()};
    std::minstd_rand random_;
};

/// For LLVMFuzzerCustomMutator. Half the time it changes an archive's records, and otherwise bytes.
inline std::size_t mutateArchive(std::uint8_t* bytes, std::size_t size, std::size_t capacity, unsigned seed,
                                 const Array& keys = {}, const Array& classes = {}) {
    if (seed % 2 == 0) {
        try {
            const Data input(std::span<const std::uint8_t>(bytes, size));
            const Data mutated = ArchiveMutator(input, seed, keys, classes).mutated();
            if (mutated.size() <= capacity) {
                std::ranges::copy(mutated.view(), bytes);
                return mutated.size();
            }
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): not an archive, so mutate its bytes.
        }
    }
    return LLVMFuzzerMutate(bytes, size, capacity);
}

} // namespace carob::fuzz
