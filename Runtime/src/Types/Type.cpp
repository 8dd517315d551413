#include <carob/Runtime/Type.h>

#include "Demangle.h"

#include <algorithm>
#include <bit>
#include <format>

namespace carob {

namespace {

std::string withoutText(std::string text, std::string_view unwanted) {
    for (std::size_t at = 0; (at = text.find(unwanted, at)) != std::string::npos;)
        text.erase(at, unwanted.size());
    return text;
}

std::string encodeType(const Type& type, std::vector<const Type*>& open) {
    switch (type.kind) {
    case TypeKind::none: return "v";
    case TypeKind::boolean: return "B";
    case TypeKind::signedInteger: return {"csiq"[std::countr_zero(type.size)]};
    case TypeKind::unsignedInteger: return {"CSIQ"[std::countr_zero(type.size)]};
    case TypeKind::floatingPoint: return type.size == sizeof(float) ? "f" : "d";
    case TypeKind::string: return "*";
    case TypeKind::enumeration: return encodeType(*type.element, open);
    case TypeKind::object:
    case TypeKind::weak: return "@";
    case TypeKind::selector: return ":";
    case TypeKind::classObject: return "#";
    case TypeKind::pointer: return "^" + (type.element ? encodeType(*type.element, open) : "?");
    default: break;
    }
    if (type.kind == TypeKind::sequence && !type.container->clear)
        return std::format("[{}{}]", type.size / type.element->size, encodeType(*type.element, open));
    if (type.kind != TypeKind::record || type.form == TypeForm::variant ||
        std::ranges::count(open, &type) != 0)
        return std::format("{{{}}}", type.name());
    open.push_back(&type);
    std::string text = std::format("{{{}=", type.name());
    for (const detail::RecordField& field : type.fields)
        text += encodeType(*field.type, open);
    open.pop_back();
    return text + "}";
}

} // namespace

std::string Type::name() const {
    if (kind == TypeKind::string)
        return "std::string";
    std::string full = detail::demangle(info->name());
    for (const std::string_view noise : {"(anonymous namespace)::", "carob::", "__cxx11::"})
        full = withoutText(std::move(full), noise);
    if (form == TypeForm::pair || form == TypeForm::tuple || form == TypeForm::variant) {
        std::string arguments;
        for (const detail::RecordField& field : fields)
            arguments.append(arguments.empty() ? "" : ", ")
                .append((form == TypeForm::variant ? field.type->element : field.type)->name());
        return std::format("{}<{}>", full.substr(0, full.find('<')), arguments);
    }
    if (!container)
        return full;
    // The demangled name includes allocators and comparators.
    std::string arguments = key ? key->name() + ", " + element->name() : element->name();
    if (!container->clear)
        arguments += std::format(", {}", size / element->size);
    return std::format("{}<{}>", full.substr(0, full.find('<')), arguments);
}

std::string Type::encoding() const {
    std::vector<const Type*> open;
    return encodeType(*this, open);
}

} // namespace carob
