/// \file
/// The structural equality of predicates.

#include "QueryNode.h"
#include "Support/ClassTraits.h"

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/detail/Hashing.h>

namespace carob::detail {
namespace {

/// Whether two key paths have the same keys, however they are escaped or subscripted.
[[gnu::noinline]] bool haveSameKeys(std::string_view first, std::string_view second) {
    KeyPathReader a(first);
    KeyPathReader b(second);
    while (!a.atEnd() && !b.atEnd())
        if (a.next() != b.next() || a.isOperator() != b.isOperator())
            return false;
    return a.atEnd() && b.atEnd();
}

/// Whether two nodes of the same kind have equal members, other than their operands.
[[gnu::always_inline]] inline bool haveEqualAttributes(const QueryNode& a, const QueryNode& b) {
    using enum QueryNode::Kind;
    switch (a.kind) {
    case comparison:
        return a.relation == b.relation && a.quantifier == b.quantifier &&
               a.options.ignoreCase == b.options.ignoreCase &&
               a.options.ignoreDiacritics == b.options.ignoreDiacritics;
    case callable: return a.callable == b.callable;
    case constant:
        return a.value.word() == b.value.word() ||
               (isNilOrNull(a.value) ? isNilOrNull(b.value) : isEqual(a.value, b.value));
    case keyPath: return a.text == b.text || haveSameKeys(a.text, b.text);
    case variable:
    case subquery: return a.text == b.text;
    case arithmetic: return a.operation == b.operation;
    case function: return a.function == b.function;
    default: return true;
    }
}

bool haveEqualOperands(const QueryNode& a, const QueryNode& b);

/// It is inlined into its callers, so that comparing a leaf needs no call.
[[gnu::always_inline]] inline bool areEqualNodes(const QueryNode& a, const QueryNode& b) {
    if (a.kind != b.kind || !haveEqualAttributes(a, b))
        return false;
    return (a.operands.empty() && b.operands.empty()) || haveEqualOperands(a, b);
}

bool haveEqualOperands(const QueryNode& a, const QueryNode& b) {
    if (a.operands.size() != b.operands.size())
        return false;
    for (auto other = b.operands.begin(); const QueryPointer& operand : a.operands)
        if (const QueryNode* otherNode = other++->get();
            operand.get() != otherNode && !areEqualNodes(*operand, *otherNode))
            return false;
    return true;
}

} // namespace

bool areEqualQueries(const QueryNode& a, const QueryNode& b) {
    return &a == &b || areEqualNodes(a, b);
}

std::size_t hashQuery(const QueryNode& node) {
    std::size_t hash = 0;
    const auto combine = [&](std::size_t part) {
        hash = multiplyAndFold(hash + part + 1, 0x9E37'79B9'7F4A'7C15);
    };
    combine(static_cast<std::size_t>(node.kind) << 16U | static_cast<std::size_t>(node.relation) << 8U |
            static_cast<std::size_t>(node.operation));
    combine(isNilOrNull(node.value) ? reinterpret_cast<std::uintptr_t>(node.callable.get())
                                    : hashOf(node.value));
    if (node.kind == QueryNode::Kind::keyPath)
        for (KeyPathReader reader(node.text); !reader.atEnd();)
            combine(hashBytes(reader.next()));
    for (const QueryPointer& operand : node.operands)
        combine(hashQuery(*operand));
    return hash;
}

} // namespace carob::detail
