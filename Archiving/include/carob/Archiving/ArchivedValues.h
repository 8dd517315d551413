#pragma once

/// \file
/// The Foundation classes whose archived form is all that Carob needs of them. Every unarchiver allows them.

#include <carob/Archiving/ArchiveAttributes.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Object.h>

#include <optional>

namespace carob {

/// An `NSError`.
class CAROB_EXPORT ArchivedError : public Object {
    CAROB_LIBRARY_CLASS(ArchivedError, Object, EqualByValue, ArchiveName<"NSError">)
public:
    CAROB_PROPERTY(domain, std::string, ArchiveName<"NSDomain">);
    CAROB_PROPERTY(code, std::int64_t, ArchiveName<"NSCode">);
    CAROB_PROPERTY(userInfo, Id, ArchiveName<"NSUserInfo">);
};

/// An `NSException`.
class CAROB_EXPORT ArchivedException : public Object {
    CAROB_LIBRARY_CLASS(ArchivedException, Object, EqualByValue, ArchiveName<"NSException">)
public:
    CAROB_PROPERTY(name, std::string, ArchiveName<"NS.name">);
    CAROB_PROPERTY(reason, std::optional<std::string>, ArchiveName<"NS.reason">);
    CAROB_PROPERTY(userInfo, Id, ArchiveName<"NS.userinfo">);
};

/// An `NSNotification`.
class CAROB_EXPORT ArchivedNotification : public Object {
    CAROB_LIBRARY_CLASS(ArchivedNotification, Object, EqualByValue, ArchiveName<"NSNotification">)
public:
    CAROB_PROPERTY(name, std::string, ArchiveName<"NS.name">);
    CAROB_PROPERTY(object, Id, ArchiveName<"NS.object">);
    CAROB_PROPERTY(userInfo, Id, ArchiveName<"NS.userinfo">);
};

/// An `NSTimeZone`. `name` is what formatters and calendars take.
class CAROB_EXPORT ArchivedTimeZone : public Object {
    CAROB_LIBRARY_CLASS(ArchivedTimeZone, Object, EqualByValue, ArchiveName<"NSTimeZone">)
public:
    CAROB_PROPERTY(name, std::string, ArchiveName<"NS.name">);
    CAROB_PROPERTY(rules, std::optional<Data>, ArchiveName<"NS.data">); ///< In the TZif format.
};

/// An `NSLocale` with any identifier, for a property that declares this class. Elsewhere it is read as a
/// Locale.
class CAROB_EXPORT ArchivedLocale : public Object {
    CAROB_LIBRARY_CLASS(ArchivedLocale, Object, EqualByValue, ArchiveName<"NSLocale">)
public:
    CAROB_PROPERTY(identifier, std::string, ArchiveName<"NS.identifier">);
};

} // namespace carob
