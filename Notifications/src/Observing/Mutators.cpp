#include "Mutators.h"

#include "ObservedKey.h"

#include <carob/Foundation/detail/ASCII.h>

#include <algorithm>
#include <format>
#include <set>

namespace carob::detail {
namespace {

/// A selector, with `{0}` for the capitalized key.
struct MutatorForm {
    std::string_view pattern;
    ChangeKind kind = ChangeKind::setting;
    std::size_t indexArgument = 0;
    bool takesIndexSet = false;
    bool isUnordered = false;
};

constexpr MutatorForm indexedMutatorForms[]{
    {"insertObject:in{0}AtIndex:", ChangeKind::insertion, 1},
    {"insert{0}:atIndexes:", ChangeKind::insertion, 1, true},
    {"removeObjectFrom{0}AtIndex:", ChangeKind::removal, 0},
    {"remove{0}AtIndexes:", ChangeKind::removal, 0, true},
    {"replaceObjectIn{0}AtIndex:withObject:", ChangeKind::replacement, 0},
    {"replace{0}AtIndexes:with{0}:", ChangeKind::replacement, 0, true},
};

constexpr MutatorForm makeUnorderedForm(std::string_view pattern, ChangeKind kind) {
    return {.pattern = pattern, .kind = kind, .isUnordered = true};
}

constexpr MutatorForm unorderedMutatorForms[]{makeUnorderedForm("add{0}Object:", ChangeKind::insertion),
                                              makeUnorderedForm("remove{0}Object:", ChangeKind::removal),
                                              makeUnorderedForm("intersect{0}:", ChangeKind::removal)};

/// These count only beside another accessor: `addInterest:` alone may add to a number `interest`.
constexpr MutatorForm pluralUnorderedForms[]{makeUnorderedForm("add{0}:", ChangeKind::insertion),
                                             makeUnorderedForm("remove{0}:", ChangeKind::removal)};

/// Returns the part of `name` that matches the first `{0}` of `pattern`, or an empty string.
std::string_view extractMutatorKey(std::string_view name, std::string_view pattern) {
    const std::size_t start = pattern.find('{');
    if (!name.starts_with(pattern.substr(0, start)))
        return {};
    const std::string_view rest = pattern.substr(start + 3);
    const std::size_t end = name.find(rest.substr(0, rest.find('{')), start);
    return end == std::string_view::npos ? std::string_view() : name.substr(start, end - start);
}

bool canReadToManyKey(Class cls, const std::string& key) {
    const std::string_view capitalized = capitalizeKey(key);
    return cls.member(key) || cls.member("_" + key) ||
           findFirstImplemented(
               cls, {key, std::format("get{}", capitalized), std::format("countOf{}", capitalized)});
}

} // namespace

Edit Mutator::getEdit(const Invocation& call, IndexSet& scattered) const {
    if (kind == ChangeKind::setting)
        return {};
    if (!takesIndexSet)
        return {kind, call.argument<std::size_t>(indexArgument), 1};
    const Id argument = call.argument<Id>(indexArgument);
    if (!argument.is<IndexSet>())
        return {};
    const auto indexes = argument.as<IndexSet>();
    if (indexes.ranges().size() > 1)
        scattered = indexes;
    return {kind, indexes.first().value_or(0), indexes.size()};
}

std::vector<Mutator> findToManyMutators(Class cls, std::string_view key) {
    std::vector<Mutator> mutators;
    const auto capitalized = capitalizeKey(key);
    const auto addImplemented = [&](std::span<const MutatorForm> forms) {
        for (const MutatorForm& form : forms)
            if (const auto selector = findFirstImplemented(
                    cls, {std::vformat(form.pattern, std::make_format_args(capitalized))}))
                mutators.push_back(
                    {*selector, form.kind, form.indexArgument, form.takesIndexSet, form.isUnordered});
    };
    addImplemented(pluralUnorderedForms);
    const std::size_t plurals = mutators.size();
    addImplemented(unorderedMutatorForms);
    if (plurals == 1 && mutators.size() == 1)
        mutators.clear();
    addImplemented(indexedMutatorForms);
    return mutators;
}

std::vector<std::string> findToManyKeys(Class cls) {
    std::set<std::string> keys;
    const auto addKeysIn = [&](std::string_view name, std::span<const MutatorForm> forms) {
        for (const MutatorForm& form : forms) {
            const std::string capitalized(extractMutatorKey(name, form.pattern));
            if (capitalized.empty() || capitalized.contains(':'))
                continue;
            std::string key = capitalized;
            key[0] = toLowerASCII(key[0]);
            const bool keepsCapital =
                cls.member(capitalized) || findFirstImplemented(cls, {capitalized}); // `URLs`
            keys.insert(keepsCapital ? capitalized : key);
        }
    };
    for (Class level = cls; level; level = level.superclass()) {
        for (const MethodInfo& method : level.methods()) {
            addKeysIn(method.selector.name(), indexedMutatorForms);
            addKeysIn(method.selector.name(), unorderedMutatorForms);
            addKeysIn(method.selector.name(), pluralUnorderedForms);
        }
    }
    std::erase_if(keys, [&](const std::string& key) { return !canReadToManyKey(cls, key); });
    return {keys.begin(), keys.end()};
}

} // namespace carob::detail
