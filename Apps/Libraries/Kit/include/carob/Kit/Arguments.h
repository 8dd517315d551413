#pragma once

/// \file
/// Command-line options that are declared as the properties of a model.

#include <carob/Archiving/Mapping.h>
#include <carob/Runtime/Make.h>

#include <filesystem>

namespace carob {

/// The description of an option in `--help`. On the class, the description of the program.
template <FixedString Text> struct Help {
    static constexpr Attribute attribute{"help", Text.view()};
};

/// The option also has a name of one letter, such as `-v`.
template <char Letter> struct ShortOption {
    /// \cond
    static constexpr char letter = Letter;
    /// \endcond
    static constexpr Attribute attribute{"shortOption", {&letter, 1}};
};

/// The property is a positional argument. A list takes all remaining arguments, and must be the last one.
struct Positional {
    static constexpr Attribute attribute{"positional"};
};

/// The property is the path of the configuration file. A file that its default value names may be absent.
struct ConfigurationFile {
    static constexpr Attribute attribute{"configurationFile"};
};

/// Options for parseArguments().
struct ArgumentOptions {
    /// With `FEEDS_`, the variable `FEEDS_SOCKET_PATH` sets `socketPath`. If empty, no variable is read.
    std::string environmentPrefix = {};

    /// A configuration file that may be absent. A ConfigurationFile property that has a value overrides it.
    std::filesystem::path configurationFile = {};

    /// If not empty, `--version` prints it.
    std::string version = {};
};

namespace detail {

/// The response to invalid arguments.
enum class OnUsageError : bool { exitProcess, throwError };

/// Sets the members of `model`, which is a `Ref` or a struct of the given `type`.
CAROB_EXPORT void applyArguments(const Type& type, void* model, std::span<const char* const> arguments,
                                 const ArgumentOptions& options, OnUsageError onUsageError);

template <class T>
Mapped<T> createFromArguments(int argumentCount, const char* const* arguments, const ArgumentOptions& options,
                              OnUsageError onUsageError) {
    static_assert(DeclaredClass<T> || shapeOf<Mapped<T>>() == TypeKind::record,
                  "carob: arguments are parsed into a declared class, or a struct that has fields");
    Mapped<T> model{};
    if constexpr (DeclaredClass<T>)
        model = make<T>();
    applyArguments(typeOf<Mapped<T>>(), &model, {arguments, static_cast<std::size_t>(argumentCount)}, options,
                   onUsageError);
    return model;
}

} // namespace detail

/// Returns a `T` whose properties are set from the arguments of `main`. `socketPath` is `--socket-path`.
///
/// A value comes from the command line, or else the environment, or else the configuration file, or else the
/// property's default. It goes through the property's `validate` method and its setter. `--help` and
/// `--version` print their text and exit with status 0. An unknown option, an invalid value or a missing
/// Required one prints a message and exits with status 2.
/// Errors: invalidArgument if two properties have the same option, or a positional follows a list.
template <class T>
[[nodiscard]] detail::Mapped<T> parseArguments(int argumentCount, const char* const* arguments,
                                               const ArgumentOptions& options = {}) {
    return detail::createFromArguments<T>(argumentCount, arguments, options,
                                          detail::OnUsageError::exitProcess);
}

/// Returns what parseArguments() does, but throws an Error for invalid input instead of exiting. Use it to
/// reread a configuration file that has changed.
template <class T>
[[nodiscard]] detail::Mapped<T> loadArguments(int argumentCount, const char* const* arguments,
                                              const ArgumentOptions& options = {}) {
    return detail::createFromArguments<T>(argumentCount, arguments, options,
                                          detail::OnUsageError::throwError);
}

} // namespace carob
