#pragma once

/// \file
/// Searches the keys and values of files.

#include <carob/Archiving/Limits.h>
#include <carob/Archiving/ValueGraph.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace carob {

/// What a ValueSearch looks for.
struct SearchOptions {
    /// The text that a key or a value must contain. A scalar is compared in the form of plainText(), except
    /// that data is searched for the UTF-8 text in it.
    String pattern = {};

    bool isRegularExpression = false; ///< Whether `pattern` is a RegularExpression.
    bool ignoresCase = false;         ///< Compares by Unicode case folding.
    bool searchesKeys = true;         ///< Tests the keys of dictionaries and objects.
    bool searchesValues = true;       ///< Tests scalars and the names of archived classes.

    /// If set, `pattern` is ignored. A date, or a string in ISO 8601, matches if it is not earlier than the
    /// first date and is earlier than the second.
    std::optional<std::pair<Date, Date>> dateRange = {};

    Limits limits = {}; ///< Applies to each file.
};

/// An entry whose key or value matches.
struct SearchMatch {
    std::string keyPath; ///< Empty for the root.

    /// The scalar, or a String that gives the kind and size of a container. For data, it is a String with the
    /// text around the match.
    Id value;
};

/// How likely a file is to be in a format that readPropertyList() reads.
enum class FileLikelihood {
    unlikely, ///< It has no signature of a supported format.
    possible, ///< It starts as a supported format such as JSON does, but so do other files.
    certain,  ///< It has the signature of a supported format.
};

/// Classifies a file by `prefix`, its first few kilobytes, so that a large file need not be read.
CAROB_EXPORT [[nodiscard]] FileLikelihood classifyFilePrefix(std::string_view prefix);

/// A compiled search, which descends into archives and nested data as ValueGraph does. The members of a
/// shared container are reported once, at its shortest key path. Matches are in depth-first order.
///
/// Threads: immutable, so safe from any thread.
class CAROB_EXPORT ValueSearch final {
public:
    /// Errors: syntax for an invalid regular expression.
    explicit ValueSearch(SearchOptions options);

    /// Searches the bytes of a file. A file without a match usually creates no objects. No match refers to
    /// the bytes of `file`. Errors: those of readPropertyList().
    [[nodiscard]] std::vector<SearchMatch> searchFile(const Data& file) const;

    /// Searches a scalar or a result of readPropertyList(). Errors: limitExceeded.
    [[nodiscard]] std::vector<SearchMatch> searchValue(const Id& value) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

} // namespace carob
