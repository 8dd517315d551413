#include "KeyedArchive/Document/RecordReferences.h"
#include "LosslessForm.h"

#include <carob/Archiving/ArchiveJSON.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Set.h>

#include <deque>
#include <format>
#include <unordered_map>

namespace carob {

bool detail::isInlineByDefault(const Id& value, FormPosition position) {
    if (position == FormPosition::member)
        return false;
    return value.is<Number>() || value.is<Data>() ||
           (position == FormPosition::foundationField && value.is<Array>()) ||
           (position == FormPosition::archiverName && value.is<String>());
}

namespace {

using detail::FormPosition;

/// Visits records breadth first, so that each is written in full at the reference nearest to `$top`.
class LosslessFormWriter {
public:
    explicit LosslessFormWriter(const ArchiveDocument& archive)
        : archive_(archive), recordStates_(archive.size()) {}

    Dictionary write() {
        countUses(archive_.envelope());
        countUses(archive_.top());
        for (ObjectIndex index = 1; index < recordStates_.size(); ++index)
            recordStates_[index].hasReferences = countUses(archive_.record(index));

        const MutableDictionary form;
        const MutableDictionary top;
        addFields(form, archive_.envelope(), 0);
        addFields(top, archive_.top(), 1);
        writePendingRecords();
        detachIf([&](ObjectIndex index) { return recordStates_[index].useCount == 0; });
        detachIf([&](ObjectIndex index) { return recordStates_[index].hasReferences; });
        for (ObjectIndex index = 1; index < recordStates_.size(); ++index)
            if (!recordStates_[index].isWritten)
                internClassLabel(index);

        form.set("$top", top);
        if (!detached_.empty())
            form.set("$detached", detached_);
        form.set("$classes", classes_);
        return form;
    }

private:
    /// A more deeply nested object moves to `$detached`, so that the form is within JSON parsers' depth
    /// limits.
    static constexpr std::size_t maxNestingDepth = 64;

    /// Shared text or data up to this size is repeated, since such values have no identity.
    static constexpr std::size_t maxRepeatedSize = 256;

    struct RecordState {
        std::size_t useCount = 0;
        std::uint32_t id = 0;
        bool isWritten = false;
        bool hasReferences = false;
    };
    struct PendingRecord {
        ObjectIndex index;
        MutableDictionary form;
        std::size_t depth;
    };

    static ObjectIndex getIndex(const Id& uid) { return uid.as<Uid>()->value(); }

    /// Counts the references in `value`, and returns whether it contains any.
    bool countUses(const Id& value) {
        bool hasReferences = false;
        const auto countUse = [&](ObjectIndex index) {
            (void)archive_.record(index);
            ++recordStates_[index].useCount;
            hasReferences = true;
        };
        detail::forEachUid(value, countUse,
                           {.maxDepth = Limits{}.maxDepth, .includesUidDictionaries = false});
        return hasReferences;
    }

    static bool isClassRecord(const Id& record) {
        return record.is<Dictionary>() && record.as<Dictionary>()["$classname"].is<String>();
    }

    /// Adds to `$detached` each unwritten record that satisfies `shouldDetach`.
    void detachIf(FunctionRef<bool(ObjectIndex)> shouldDetach) {
        for (ObjectIndex index = 1; index < recordStates_.size(); ++index) {
            const RecordState& state = recordStates_[index];
            if (!state.isWritten && shouldDetach(index) &&
                (state.hasReferences || !isClassRecord(archive_.record(index)))) {
                detached_.append(beginRecord(index, 1));
                writePendingRecords();
            }
        }
    }

    static bool isRepeatable(const Id& record) {
        if (record.is<String>()) {
            const auto text = record.as<String>();
            return text.utf8().size() <= maxRepeatedSize;
        }
        return record.is<Number>() || (record.is<Data>() && record.as<Data>().size() <= maxRepeatedSize);
    }

    static bool isFloat32(const Id& value) {
        return value.is<Number>() && value.as<Number>().kind() == Number::Kind::float32;
    }

    static Id escapeFormKey(const Id& key) {
        if (isFloat32(key))
            throw Error(ErrorCode::unsupported,
                        "the lossless form cannot represent the key " + describe(key) + ", a 32-bit real");
        if (!key.is<String>())
            return key;
        const auto text = key.as<String>();
        return detail::looksLikeFormKey(text.utf8()) ? "$" + text : text;
    }

    void addFields(const MutableDictionary& form, const Dictionary& fields, std::size_t depth) {
        for (const auto& [key, value] : fields)
            form.set(escapeFormKey(key), writeValue(value, detail::getFieldPosition(key), depth + 1));
    }

    Id writeValue(const Id& value, FormPosition position, std::size_t depth) {
        if (value.is<Uid>())
            return writeReference(getIndex(value), position, depth);
        if (detail::isInlineByDefault(value, position))
            return writeContent(value, depth);
        return Dictionary{{"$inline", writeContent(value, depth + 1)}};
    }

    Id writeReference(ObjectIndex index, FormPosition position, std::size_t depth) {
        if (index == 0)
            return Null();
        RecordState& state = recordStates_[index];
        const Id& record = archive_.record(index);
        if (isRepeatable(record) || (state.useCount == 1 && (record.is<String>() || record.is<Data>()))) {
            state.isWritten = true;
            const Id content = writeContent(record, depth);
            return detail::isInlineByDefault(record, position) ? Dictionary{{"$boxed", content}} : content;
        }
        if (state.id == 0) {
            if (depth <= maxNestingDepth)
                return beginRecord(index, depth);
            ++state.useCount;
            detached_.append(beginRecord(index, 1));
        }
        return Dictionary{{"$ref", state.id}};
    }

    /// Returns the empty form of a record, for writePendingRecords() to fill.
    MutableDictionary beginRecord(ObjectIndex index, std::size_t depth) {
        RecordState& state = recordStates_[index];
        MutableDictionary form;
        state.isWritten = true;
        if (state.useCount > 1 || (depth == 1 && state.useCount > 0)) {
            state.id = ++lastId_;
            form.set("$id", state.id);
        }
        pending_.push_back({index, form, depth});
        return form;
    }

    void writePendingRecords() {
        for (; !pending_.empty(); pending_.pop_front()) {
            const auto [index, form, depth] = pending_.front();
            const Id& record = archive_.record(index);
            const Id cls = record.is<Dictionary>() ? record.as<Dictionary>()["$class"] : Id();
            if (!cls.is<Uid>()) {
                form.set("$boxed", writeContent(record, depth + 1));
                continue;
            }
            form.set("$class", internClassLabel(getIndex(cls)));
            const MutableDictionary fields(record.as<Dictionary>());
            fields.remove("$class");
            if (const auto entries = pairEntries(fields)) {
                const MutableDictionary members;
                for (const auto& [key, value] : *entries)
                    members.set(key, writeValue(value, FormPosition::member, depth + 2));
                for (const Id& key : fields["NS.keys"].as<Array>())
                    recordStates_[getIndex(key)].isWritten = true;
                form.set("$entries", members);
                fields.remove("NS.keys");
                fields.remove("NS.objects");
            }
            addFields(form, fields, depth);
        }
    }

    /// Returns `NS.keys` paired with `NS.objects`, if the keys are distinct, short strings.
    std::optional<Dictionary> pairEntries(const AnyDictionary& fields) const {
        if (!fields["NS.keys"].is<Array>() || !fields["NS.objects"].is<Array>())
            return std::nullopt;
        const auto keys = fields["NS.keys"].as<Array>();
        const auto objects = fields["NS.objects"].as<Array>();
        if (keys.size() != objects.size())
            return std::nullopt;
        MutableDictionary entries;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (!keys[i].is<Uid>() || getIndex(keys[i]) == 0)
                return std::nullopt;
            const Id& key = archive_.record(getIndex(keys[i]));
            if (!key.is<String>() || !isRepeatable(key) || !entries.set(key, objects[i]))
                return std::nullopt;
        }
        return entries;
    }

    /// Returns the form of `value`, without a wrapper that marks it as inline or boxed.
    Id writeContent(const Id& value, std::size_t depth) {
        const auto writeList = [&](const Array& members) {
            return members.mapped(
                [&](const Id& member) { return writeValue(member, FormPosition::member, depth + 2); });
        };
        if (value.is<Array>())
            return writeList(value.as<Array>());
        if (value.is<Set>())
            return Dictionary{{"$members", writeList(value.as<Set>().toArray())}};
        if (value.is<Dictionary>()) {
            const MutableDictionary fields;
            addFields(fields, value.as<Dictionary>(), depth + 1);
            return Dictionary{{"$fields", fields}};
        }
        if (value.is<Uid>())
            return Dictionary{{"$alias", writeReference(getIndex(value), FormPosition::member, depth + 1)}};
        if (isFloat32(value))
            return Dictionary{{"$float32", value.as<Number>().doubleValue()}};
        return value;
    }

    /// Adds a class record to `$classes` and returns its label. Different records with one name get a suffix.
    String internClassLabel(ObjectIndex index) {
        if (const auto cached = labels_.find(index); cached != labels_.end())
            return cached->second;
        const Id& stored = archive_.record(index);
        if (!isClassRecord(stored) || recordStates_[index].hasReferences)
            throw Error(ErrorCode::syntax,
                        std::format("object {} is used as a class, but is not a class record", index));
        const auto record = stored.as<Dictionary>();
        const Id chain = record["$classes"];
        String label = record["$classname"].as<String>();
        Id entry = record.size() == 2 && chain.is<Array>() ? chain : stored;
        while (classes_.contains(label) && classes_[label] != entry) {
            label = label + std::format("#{}", index);
            entry = stored;
        }
        classes_.set(label, entry);
        recordStates_[index].isWritten = true;
        return labels_[index] = label;
    }

    const ArchiveDocument& archive_;
    std::vector<RecordState> recordStates_;
    std::deque<PendingRecord> pending_;
    std::unordered_map<ObjectIndex, String> labels_;
    MutableDictionary classes_;
    MutableArray detached_;
    std::uint32_t lastId_ = 0;
};

} // namespace

Dictionary losslessForm(const ArchiveDocument& archive) {
    return LosslessFormWriter(archive).write();
}

} // namespace carob
