#include "KeyPaths/KeyPathEdit.h"
#include "KeyedArchive/Format/Layouts.h"
#include "LosslessForm.h"
#include "Support/LimitChecks.h"

#include <carob/Archiving/ArchiveJSON.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Set.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

namespace carob {
namespace {

using detail::FormPosition;

class LosslessFormReader {
public:
    ArchiveDocument read(const Dictionary& form) {
        if (form.contains("$classes"))
            classes_ = readNested("$classes",
                                  [&] { return requireType<Dictionary>(form["$classes"], "an object"); });
        archive_.setTop(readNested("$top", [&] { return readFields(form["$top"], {}); }));
        archive_.setEnvelope(readFields(form, {"$top", "$classes", "$detached"}));
        if (form.contains("$detached"))
            readNested("$detached", [&] { return readMembers(form["$detached"]); });
        for (const DictionaryEntry& entry : indexesById_)
            if (!definedIds_.contains(entry.key))
                throw Error(ErrorCode::syntax, "$ref " + describe(entry.key) + " names no $id");
        return std::move(archive_);
    }

private:
    using Keys = std::initializer_list<std::string_view>;

    template <class T> static T requireType(const Id& value, std::string_view expected) {
        if (!value.is<T>())
            throw Error(ErrorCode::syntax,
                        std::format("expected {}, found {}", expected, detail::describePrototype(value)));
        return value.as<T>();
    }

    /// Runs `body` one level deeper, and prepends `step` to the key path of its errors.
    template <class Step, class Body> std::invoke_result_t<Body> readNested(const Step& step, Body body) {
        if (++depth_ > Limits{}.maxDepth)
            throw detail::makeDepthError({});
        try {
            auto result = body();
            --depth_;
            return result;
        } catch (Error& error) {
            if constexpr (std::is_integral_v<Step>)
                error.prependIndex(step);
            else
                error.prependKey(describe(Id(step)));
            throw;
        }
    }

    /// Returns the value of `key` if that is the only key of `form`, and otherwise nil.
    static Id unwrap(const Id& form, std::string_view key) {
        return form.is<Dictionary>() && form.as<Dictionary>().size() == 1 ? form.as<Dictionary>()[key] : Id();
    }

    static Id makeUid(ObjectIndex objectIndex) { return make<Uid>(objectIndex); }

    MutableDictionary readFields(const Id& form, Keys ownKeys) {
        MutableDictionary fields;
        for (const DictionaryEntry& entry : requireType<Dictionary>(form, "an object")) {
            Id key = entry.key;
            if (const String text = key.is<String>() ? key.as<String>() : String();
                detail::looksLikeFormKey(text.utf8())) {
                if (std::ranges::contains(ownKeys, text.utf8()))
                    continue;
                if (!text.hasPrefix("$$"))
                    throw Error(ErrorCode::syntax,
                                "the key " + text.str() + " is not valid here; escape it with another $");
                key = text.substringFrom(1);
            }
            fields.set(key, readNested(entry.key, [&] {
                           return readStoredValue(entry.value, detail::getFieldPosition(key));
                       }));
        }
        return fields;
    }

    Array readMembers(const Id& form) {
        std::size_t index = 0;
        return requireType<Array>(form, "a list").mapped([&](const Id& member) {
            return readNested(index++, [&] { return readStoredValue(member, FormPosition::member); });
        });
    }

    Id readStoredValue(const Id& form, FormPosition position) {
        if (const Id content = unwrap(form, "$inline"); !content.isNil())
            return readContent(content);
        const Id float32Value = unwrap(form, "$float32");
        if (detail::isInlineByDefault(float32Value.isNil() ? form : float32Value, position))
            return readContent(form);
        return makeUid(addRecord(form));
    }

    Id readContent(const Id& form) {
        if (form.is<Array>())
            return readMembers(form);
        if (form.is<Set>() || form.is<Uid>())
            throw Error(ErrorCode::syntax,
                        "the lossless form cannot contain $set or $uid; use $members or $ref");
        if (!form.is<Dictionary>())
            return form;
        if (const Id members = unwrap(form, "$members"); !members.isNil())
            return Set::fromRange(readMembers(members));
        if (const Id fields = unwrap(form, "$fields"); !fields.isNil())
            return readFields(fields, {});
        if (const Id target = unwrap(form, "$alias"); !target.isNil())
            return readNested("$alias", [&] { return makeUid(addRecord(target)); });
        const double value =
            requireType<Number>(unwrap(form, "$float32"), "a value, $fields or $members").doubleValue();
        if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max())
            throw Error(ErrorCode::syntax, std::format("{} is too large for $float32", value));
        return static_cast<float>(value);
    }

    ObjectIndex addRecord(const Id& form) {
        if (form.is<Null>())
            return 0;
        if (form.is<String>())
            return internString(form);
        if (form.is<Array>())
            return addObjectRecord(Dictionary{{"$class", "NSArray"}, {"NS.objects", form}});
        if (!form.is<Dictionary>() || !unwrap(form, "$float32").isNil())
            return archive_.addRecord(readContent(form));
        if (const Id id = unwrap(form, "$ref"); !id.isNil())
            return getIndexForId(id);
        const auto object = form.as<Dictionary>();
        if (object.contains("$class") || object.contains("$boxed"))
            return addObjectRecord(object);
        for (const Id& key : object.keys())
            if (describe(key).starts_with('$'))
                throw Error(ErrorCode::syntax, "an object with the key " + describe(key) + " needs a $class");
        return addObjectRecord(Dictionary{{"$class", "NSDictionary"}, {"$entries", form}});
    }

    ObjectIndex internString(const Id& text) {
        if (!stringIndexes_.contains(text))
            stringIndexes_.set(text, archive_.addRecord(text));
        return stringIndexes_[text].as<ObjectIndex>();
    }

    /// Allocates the record of `id` at its first use, so that a `$ref` may precede the `$id`.
    ObjectIndex getIndexForId(const Id& id) {
        if (!id.is<Number>() && !id.is<String>())
            throw Error(ErrorCode::syntax, "expected a number or a string as $id or $ref, found " +
                                               detail::describePrototype(id));
        if (!indexesById_.contains(id))
            indexesById_.set(id, archive_.addRecord(Null()));
        return indexesById_[id].as<ObjectIndex>();
    }

    ObjectIndex addObjectRecord(const Dictionary& form) {
        const Id id = form["$id"];
        const ObjectIndex objectIndex = id.isNil() ? archive_.addRecord(Null()) : getIndexForId(id);
        if (!id.isNil() && !definedIds_.add(id))
            throw Error(ErrorCode::syntax, "$id " + describe(id) + " is given twice");
        if (form.contains("$boxed")) {
            if (form.size() != (id.isNil() ? 1U : 2U))
                throw Error(ErrorCode::syntax, "$boxed allows no other key but $id");
            archive_.setRecord(objectIndex,
                               readNested("$boxed", [&] { return readContent(form["$boxed"]); }));
            return objectIndex;
        }

        const MutableDictionary record = readFields(form, {"$id", "$class", "$entries"});
        if (form.contains("$entries")) {
            const auto entries = requireType<Dictionary>(form["$entries"], "an object under $entries");
            const MutableArray keys;
            const MutableArray objects;
            for (const DictionaryEntry& entry : entries) {
                keys.append(makeUid(addRecord(entry.key)));
                objects.append(readNested(
                    entry.key, [&] { return readStoredValue(entry.value, FormPosition::member); }));
            }
            if (!record.set("NS.keys", keys) || !record.set("NS.objects", objects))
                throw Error(ErrorCode::syntax, "$entries cannot be combined with NS.keys or NS.objects");
        }
        record.set("$class", internClass(requireType<String>(form["$class"], "a name under $class")));
        archive_.setRecord(objectIndex, Dictionary(record));
        return objectIndex;
    }

    Id internClass(const String& label) {
        if (!classUids_.contains(label))
            classUids_.set(label, makeUid(archive_.addRecord(buildClassRecord(label))));
        return classUids_[label];
    }

    Dictionary buildClassRecord(const String& label) const {
        Id entry = classes_[label];
        if (entry.isNil()) {
            const detail::FoundationClass* foundationClass = detail::findFoundationClassByName(label.utf8());
            entry = foundationClass
                        ? Array::fromRange((String(foundationClass->chain) + "NSObject").split(" "))
                        : Array{label, "NSObject"};
        }
        if (entry.is<Array>())
            return {{"$classname", label}, {"$classes", entry}};
        if (!entry.is<Dictionary>() || !entry.as<Dictionary>()["$classname"].is<String>())
            throw Error(ErrorCode::syntax, "$classes needs a list of names for " + label.str());
        return entry.as<Dictionary>();
    }

    ArchiveDocument archive_;
    Dictionary classes_;
    MutableDictionary classUids_;
    MutableDictionary indexesById_;
    MutableDictionary stringIndexes_;
    MutableSet definedIds_;
    std::size_t depth_ = 0;
};

} // namespace

bool isLosslessForm(const Id& value) {
    if (!value.is<Dictionary>())
        return false;
    const auto form = value.as<Dictionary>();
    return form.contains("$archiver") && form.contains("$top") && !form.contains("$objects");
}

ArchiveDocument archiveFromLosslessForm(const Id& form) {
    if (!isLosslessForm(form))
        throw Error(ErrorCode::syntax, "expected the lossless form, an object with $archiver and $top");
    return LosslessFormReader().read(form.as<Dictionary>());
}

} // namespace carob
