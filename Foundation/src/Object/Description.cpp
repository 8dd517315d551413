#include "Collections/Storage.h"
#include "KeyValueCoding/VariantBoxing.h"

#include <carob/Foundation/Number.h>
#include <carob/Runtime/detail/TypeTraversal.h>

#include <algorithm>
#include <format>
#include <memory_resource>
#include <ostream>
#include <unordered_map>

namespace carob {
namespace detail {
namespace {

/// The state that nested descriptions on one thread share, so that cycles through overrides are detected.
struct DescriptionContext {
    std::vector<Word> path;
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::unordered_map<Word, Id> visited{&memory};
    std::size_t repeatCount = 0;
};
thread_local DescriptionContext* currentDescriptionContext = nullptr;

class Describer {
public:
    Describer()
        : outerContext_(currentDescriptionContext), context_(outerContext_ ? *outerContext_ : ownContext_) {
        currentDescriptionContext = &context_;
    }
    Describer(const Describer&) = delete;
    Describer& operator=(const Describer&) = delete;
    ~Describer() { currentDescriptionContext = outerContext_; }

    [[nodiscard]] std::string takeText() { return std::move(text_); }

    void writeObject(Receiver source) {
        if (isNilOrNull(source))
            text_ += source.isNil() ? "nil" : "null";
        else if (isString(source.word()))
            writeQuoted(Borrowed<String>(source.word())->utf8());
        else if (isNumber(source.word()))
            writeNumber(source.word());
        else if (getClassTraits(source).isClass)
            text_ += asClass(source).name();
        else if (getCollectionKind(source) != CollectionKind::none)
            visitObject(source, [&] { writeCollection(source); });
        else if (intercepts(classOf(source), descriptionSite))
            visitObject(source, [&] { text_ += send<"description", std::string>(source); });
        else
            visitObject(source, [&] { writeIvars(source); });
    }

    /// Implements Object's `description`. The object is already on the path if writeObject() sent that
    /// message.
    void writeDefaultDescription(Receiver source) {
        const auto write = [&] {
            getCollectionKind(source) == CollectionKind::none ? writeIvars(source) : writeCollection(source);
        };
        if (!context_.path.empty() && context_.path.back() == source.word())
            write();
        else
            visitObject(source, write);
    }

    void writeValue(const Type& type, const void* source) {
        using enum TypeKind;
        switch (type.kind) {
        case none: text_ += "void"; return;
        case string: return writeQuoted(getValueAt<const std::string>(source));
        case enumeration: return writeEnumerator(type, source);
        case optional:
            if (type.container->size(source) == 0)
                return writeObject(nullptr);
            if (type.form == TypeForm::owningPointer)
                return writeNested(nullptr,
                                   [&] { writeValue(*type.element, type.container->elements(source)); });
            return writeValue(*type.element, type.container->elements(source));
        case sequence:
        case set:
        case map:
            if (type.form == TypeForm::bytes)
                return writeObject(box(type, source));
            return writeNested(nullptr, [&] { writeContainer(type, source); });
        case record: return writeRecord(type, source);
        case weak: return writeObject(getObjectIn(type, source));
        case represented: return writeValue(*type.element, makeRepresentation(type, source).get());
        case duration: text_ += describe(box(type, source)) + " s"; return;
        case pointer: text_ += std::format("{}", getValueAt<const void*>(source)); return;
        case opaque: text_ += std::format("<{}>", type.name()); return;
        default: return writeObject(box(type, source));
        }
    }

private:
    static constexpr std::size_t maxDepth = 48;

    /// The total number of times that shared objects are written again. It bounds the output for a DAG.
    static constexpr std::size_t maxRepeatCount = 1000;

    void visitObject(Receiver source, FunctionRef<void()> write) {
        if (!source.instance())
            return write();
        const bool isCollection = getCollectionKind(source) != CollectionKind::none;
        const bool isValue = !isCollection && !getClassTraits(source).hasIvars;
        if (std::ranges::contains(context_.path, source.word()) ||
            (!isValue && !context_.visited.try_emplace(source.word(), source).second &&
             ++context_.repeatCount > maxRepeatCount))
            writeEllipsis(source);
        else
            writeNested(source, write);
    }

    /// A nil `source` denotes a standard container.
    void writeEllipsis(Receiver source) {
        if (source.isNil() || getCollectionKind(source) != CollectionKind::none)
            text_ += "[…]";
        else
            text_.append(classNameOf(source)).append("(…)");
    }

    void writeNested(Receiver source, FunctionRef<void()> write) {
        if (context_.path.size() >= maxDepth)
            return writeEllipsis(source);
        context_.path.push_back(source.word());
        const struct PathGuard {
            std::vector<Word>& path;
            ~PathGuard() { path.pop_back(); }
        } pathGuard{context_.path};
        write();
    }

    void writeSeparator(bool& isFirst) {
        if (!std::exchange(isFirst, false))
            text_ += ", ";
    }

    void writeField(bool& isFirst, std::string_view label, const Type& type, const void* source) {
        writeSeparator(isFirst);
        text_.append(label).append(": ");
        writeValue(type, source);
    }

    void writeRecord(const Type& type, const void* source) {
        if (type.form == TypeForm::monostate)
            return writeObject(box(type, source));
        if (type.form == TypeForm::variant) {
            const ActiveAlternative active = getActiveAlternative(type, source);
            const bool isNamed = !isBareVariant(type);
            text_.append(isNamed ? active.name : "").append(isNamed ? "(" : "");
            writeValue(active.type, active.value);
            text_ += isNamed ? ")" : "";
            return;
        }
        text_ += isPositional(type) ? '(' : '{';
        bool isFirst = true;
        for (const RecordField& field : type.fields) {
            writeSeparator(isFirst);
            if (!isPositional(type))
                text_.append(field.name).append(": ");
            writeValue(*field.type, field.address(source));
        }
        text_ += isPositional(type) ? ')' : '}';
    }

    void writeNumber(Word number) {
        const TimeTicks source =
            isInstance(number) ? getValueStorage<NumberObject>(number).ticks : TimeTicks();
        if (source.type && source.type->kind == TypeKind::enumeration)
            writeEnumerator(*source.type, &source.value);
        else
            text_ += Borrowed<Number>(number)->description();
    }

    void writeIvars(Receiver source) {
        text_.append(classNameOf(source)).append("(");
        bool isFirst = true;
        for (const Member& ivar : originalClassOf(source).ivars())
            writeField(isFirst, ivar.name, *ivar.type, IvarReader(*source.instance(), ivar).get());
        text_ += ')';
    }

    void writeCollection(Receiver source) {
        const CollectionKind kind = getCollectionKind(source);
        const bool hasValues = getElementWidth(kind) == 2;
        if (kind != CollectionKind::array && kind != CollectionKind::dictionary)
            text_ += getCollectionClass(kind, false).name();
        text_ += hasValues ? '{' : '[';
        const Id snapshot = snapshotOf(source);
        bool isFirst = true;
        forEachElement(getStorage(snapshot.word()), [&](const Id* element) {
            writeSeparator(isFirst);
            writeObject(element[0]);
            if (hasValues) {
                text_ += ": ";
                writeObject(element[1]);
            }
        });
        text_ += hasValues ? '}' : ']';
    }

    void writeContainer(const Type& type, const void* source) {
        bool isFirst = true;
        const auto item = [&](const void* key, const void* element) {
            writeSeparator(isFirst);
            if (type.key) {
                writeValue(*type.key, key);
                text_ += ": ";
            }
            writeValue(*type.element, element);
        };
        text_ += type.key ? '{' : '[';
        if (type.container->forEach) {
            type.container->forEach(source, item);
        } else {
            ElementCursor elements(type, source);
            for (std::size_t index = 0; index < type.container->size(source); ++index)
                item(nullptr, elements[index]);
        }
        text_ += type.key ? '}' : ']';
    }

    void writeEnumerator(const Type& type, const void* source) {
        for (const NamedValue& named : type.cases) {
            if (std::memcmp(&named.value, source, type.size) == 0) {
                text_ += named.name;
                return;
            }
        }
        text_ += Number(loadScalar(type, source)).description();
    }

    void writeQuoted(std::string_view text) {
        const bool isValid = !findInvalidUTF8(text);
        text_ += '"';
        for (const char character : text) {
            const auto byte = static_cast<unsigned char>(character);
            if (character == '"' || character == '\\')
                text_ += {'\\', character};
            else if (character == '\n')
                text_ += "\\n";
            else if (byte < 0x20 || byte == 0x7F || (byte > 0x7F && !isValid))
                text_ += std::format("\\x{:02x}", byte);
            else
                text_ += character;
        }
        text_ += '"';
    }

    DescriptionContext ownContext_;
    DescriptionContext* outerContext_;
    DescriptionContext& context_;
    std::string text_;
};

} // namespace

std::string formatDefaultDescription(const Instance& object) {
    Describer describer;
    describer.writeDefaultDescription(object);
    return describer.takeText();
}

std::string describeValue(const Type& type, const void* value) {
    Describer describer;
    describer.writeValue(type, value);
    return describer.takeText();
}

std::ostream& writeDescription(std::ostream& out, Receiver object) {
    return out << describe(object);
}

} // namespace detail

std::string describe(Receiver object) {
    if (detail::isString(object.word()))
        return detail::Borrowed<String>(object.word())->str();
    detail::Describer describer;
    describer.writeObject(object);
    return describer.takeText();
}

} // namespace carob
