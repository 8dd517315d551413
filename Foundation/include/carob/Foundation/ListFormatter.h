#pragma once

/// \file
/// Localized lists, such as "a, b, and c".

#include <carob/Foundation/Equality.h>
#include <carob/Foundation/String.h>

#include <memory>
#include <span>

namespace carob {

/// The relation between the items of a list.
enum class ListType {
    conjunction, ///< "a, b, and c".
    disjunction, ///< "a, b, or c".
    units,       ///< "5 feet, 3 inches".
};

/// The length of the words between the items of a list.
enum class ListWidth { standard, brief, narrow };

/// The options of a ListFormatter.
struct ListFormat {
    ListType type = ListType::conjunction; ///< Selects "and", "or" or neither.
    ListWidth width = ListWidth::standard; ///< In English, `brief` writes "&", and `narrow` only commas.
};

/// Joins items with the punctuation and the conjunctions of a language. Threads: safe from any.
class CAROB_EXPORT ListFormatter {
public:
    /// Errors: invalidArgument for an unknown locale.
    explicit ListFormatter(LocaleIdentifier locale, ListFormat format = {});

    // Moving copies, so that no formatter is ever unusable.
    ListFormatter(const ListFormatter&) = default;
    ListFormatter& operator=(const ListFormatter&) = default;

    /// Joins any range of strings or objects, an Array included. An object contributes its description.
    template <class Items = std::initializer_list<String>>
    [[nodiscard]] String format(const Items& items) const {
        if constexpr (std::is_convertible_v<const Items&, std::span<const String>>) {
            return formatStrings(items);
        } else {
            std::vector<String> texts;
            for (const auto& item : items) {
                if constexpr (std::is_convertible_v<decltype(item), String>)
                    texts.emplace_back(item);
                else
                    texts.push_back(String::fromValidUTF8(describe(item)));
            }
            return formatStrings(texts);
        }
    }

private:
    [[nodiscard]] String formatStrings(std::span<const String> items) const;

    struct State;
    std::shared_ptr<const State> state_;
};

} // namespace carob
