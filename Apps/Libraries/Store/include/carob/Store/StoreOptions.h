#pragma once

/// \file
/// The options with which an ObjectStore is opened, and its migration step.

#include <carob/Archiving/KeyedUnarchiver.h>

#include <chrono>
#include <functional>

namespace carob {

namespace detail {
class StoreSchema;
}

/// Converts a file of an earlier version. All of its changes are one transaction.
class CAROB_EXPORT StoreMigration final {
public:
    /// \cond
    StoreMigration(detail::StoreSchema& schema, int fromVersion) noexcept
        : schema_(schema), fromVersion_(fromVersion) {}
    /// \endcond

    /// The StoreOptions::version that the file has.
    [[nodiscard]] int fromVersion() const noexcept { return fromVersion_; }

    /// Runs one SQL statement. Each `?` is bound to the next argument: nil, a number, a string or Data.
    /// Errors: invalidArgument for invalid SQL or arguments; validation for a violated constraint; io.
    void execute(const std::string& sql, const std::vector<Id>& arguments = {});

    /// Applies the automatic migration of class `T` immediately, so that later statements can fill its new
    /// columns.
    template <class T> void updateSchema() { updateSchemaOf(Class::of<T>()); }

private:
    void updateSchemaOf(Class modelClass);

    detail::StoreSchema& schema_;
    int fromVersion_;
};

/// Options for opening an ObjectStore.
struct StoreOptions {
    /// The version of the program's schema. Increase it when a change needs a migration step.
    int version = 0;

    /// Called while opening a file whose version is less than `version`. It is not called for a new file.
    std::function<void(StoreMigration&)> migrate = {};

    /// How long an operation waits for another writer before it throws timedOut.
    std::chrono::milliseconds busyTimeout = std::chrono::seconds(10);

    /// Applies to the properties that are stored as archives.
    UnarchiveOptions unarchiving = {};
};

} // namespace carob
