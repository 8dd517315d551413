#include <carob/Kit/UserDefaults.h>

#include "DefaultsArguments.h"
#include "DefaultsConversion.h"
#include "DefaultsFile.h"
#include "Persistence/BackgroundWriter.h"
#include "Persistence/RecoveryFile.h"
#include "Persistence/TerminationHook.h"

#include <carob/Foundation/String.h>
#include <carob/Kit/FileWatcher.h>
#include <carob/Notifications/Observing.h>

namespace carob {

struct [[gnu::visibility("hidden")]] UserDefaults::State {
    static constexpr std::chrono::milliseconds saveDelay{100};
    static constexpr std::chrono::seconds retryDelay{5};

    /// A background save. The loop's thread may read `changes` while the writer's thread sets `outcome`.
    struct BackgroundSave {
        detail::DefaultsChanges changes;
        Outcome<detail::DefaultsFileContents> outcome = {};
    };

    /// A value that this object saved as text, because the file's format lacks its type.
    struct TextValue {
        Id text;
        Id original;
    };

    State(UserDefaults& defaults, std::string filePath, std::function<void(const Error&)> errorHandler)
        : owner(defaults), path(std::move(filePath)), onError(std::move(errorHandler)) {}

    /// The key's value without the command line's override.
    [[nodiscard]] Id findPersistentValue(const std::string& key, const Id& boxedKey) const {
        Id value;
        if (const auto change = unsavedChanges.find(key); change != unsavedChanges.end()) {
            value = change->second;
        } else if (runningSave && runningSave->changes.contains(key)) {
            value = runningSave->changes.at(key);
        } else {
            value = fileContents.values[boxedKey];
            if (const auto saved = textValues.find(key);
                saved != textValues.end() && saved->second.text == value)
                value = saved->second.original;
        }
        return value.isNil() ? registeredValues[boxedKey] : value;
    }

    /// Recomputes the values of `keys`, and then notifies the observers of those that changed.
    void refreshKeys(const Array& keys) {
        batchChanges([&] {
            for (const Id& boxedKey : keys) {
                const auto key = boxedKey.as<std::string>();
                Id value = findPersistentValue(key, boxedKey);
                if (const auto argument = arguments.find(key); argument != arguments.end())
                    value = argument->second.selectValue(value);
                const auto storeValue = [&] {
                    if (value.isNil())
                        effectiveValues.remove(boxedKey);
                    else
                        effectiveValues.set(boxedKey, value);
                };
                if (carob::isEqual(value, effectiveValues[boxedKey]))
                    storeValue();
                else
                    changeValueForKey(owner, key, storeValue);
            }
        });
    }

    /// Adopts the contents of the file, into which `savedChanges` have just been written.
    void updateFileContents(detail::DefaultsFileContents contents,
                            const detail::DefaultsChanges& savedChanges) {
        const Array oldKeys = fileContents.values.keys();
        fileContents = std::move(contents);
        if (fileContents.format != PropertyListFormat::xml || !textValues.empty()) {
            for (const auto& [key, value] : savedChanges) {
                if (Id stored = fileContents.values[key]; carob::isEqual(stored, value))
                    textValues.erase(key);
                else
                    textValues.insert_or_assign(key, TextValue{std::move(stored), value});
            }
        }
        if (!hasUnsavedChanges())
            recoveryFile.remove();
        refreshKeys(oldKeys + fileContents.values.keys());
    }

    [[nodiscard]] bool hasUnsavedChanges() const noexcept { return !unsavedChanges.empty() || runningSave; }

    /// Waits for a background save. If it failed or belongs to the parent process, its changes stay unsaved.
    void finishBackgroundSave() {
        const bool hasRun = writer.wait();
        const std::shared_ptr<BackgroundSave> save = std::move(runningSave);
        if (save && hasRun && !save->outcome.error())
            updateFileContents(save->outcome.take(), save->changes);
        else if (save)
            unsavedChanges.insert(save->changes.begin(), save->changes.end());
    }

    void synchronize() {
        finishBackgroundSave();
        saveTimer = {};
        if (unsavedChanges.empty())
            return updateFileContents(detail::readDefaultsFile(path), {});
        detail::DefaultsFileContents contents;
        try {
            contents = detail::editDefaultsFile(path, unsavedChanges);
        } catch (...) {
            scheduleRetryAndRethrow();
        }
        updateFileContents(std::move(contents), std::exchange(unsavedChanges, {}));
    }

    /// Rereads the file and saves the changes, without waiting for the file's lock on the loop's thread.
    void synchronizeInBackground() {
        if (writer.isWriting()) {
            isSynchronizationPending = true;
            return;
        }
        if (unsavedChanges.empty())
            return synchronize();
        saveTimer = {};
        runningSave = std::make_shared<BackgroundSave>(std::exchange(unsavedChanges, {}));
        try {
            writer.start(
                [save = runningSave, filePath = path] {
                    save->outcome.capture([&] { return detail::editDefaultsFile(filePath, save->changes); });
                },
                [this] { runReportingErrors([&] { completeBackgroundSave(); }); });
        } catch (const Error&) { // Without a thread, blocking the loop is better than not saving.
            synchronize();
        }
    }

    void completeBackgroundSave() {
        const std::shared_ptr<BackgroundSave> save = std::move(runningSave);
        if (std::exchange(isSynchronizationPending, false))
            scheduleSave({});
        detail::DefaultsFileContents contents;
        try {
            contents = save->outcome.take();
        } catch (...) {
            unsavedChanges.insert(save->changes.begin(),
                                  save->changes.end()); // Newer changes take precedence.
            scheduleRetryAndRethrow();
        }
        updateFileContents(std::move(contents), save->changes);
    }

    /// The last save. If it fails, the changes go to a recovery file.
    void saveAtEnd() {
        const Id retainedOwner(owner);
        if (!terminationHook.ownsChanges())
            return; // The unsaved changes belong to the parent process.
        try {
            if (hasUnsavedChanges())
                synchronize();
        } catch (const Error& error) {
            if (unsavedChanges.empty())
                throw;
            constexpr auto format = PropertyListFormat::binary; // It can store every value that was read.
            recoveryFile.write(
                writePropertyList(detail::applyDefaultsChanges(fileContents.values, unsavedChanges, format),
                                  format),
                "recovery");
            throw recoveryFile.annotateError(error);
        }
    }

    /// Passes what `action` throws to `onError` or the loop's error handler.
    void runReportingErrors(FunctionRef<void()> action) noexcept {
        const Id retainedOwner(owner);
        loop.reportingErrors([&] {
            try {
                action();
            } catch (const Error& error) {
                if (!onError)
                    throw;
                onError(error);
            }
        });
    }

    /// Handles the current exception of a save. After an error in the file's contents, the file watcher
    /// triggers the next attempt.
    [[noreturn]] void scheduleRetryAndRethrow() {
        try {
            throw;
        } catch (const Error& error) {
            if (error.code() == ErrorCode::io || error.code() == ErrorCode::timedOut)
                scheduleSave(retryDelay);
            throw;
        }
    }

    void scheduleSave(RunLoopRef::Duration delay) {
        if (!saveTimer.isActive() && !loop.isClosed())
            saveTimer = loop.after(delay, [this] {
                saveTimer = {};
                runReportingErrors([&] { synchronizeInBackground(); });
            });
    }

    UserDefaults& owner;
    const std::string path;
    const std::function<void(const Error&)> onError;
    const RunLoopRef loop = RunLoop::current();

    // The sources of values, from the highest precedence to the lowest.
    std::map<std::string, detail::DefaultsArgument, std::less<>> arguments;
    detail::DefaultsChanges unsavedChanges;
    std::shared_ptr<BackgroundSave> runningSave;
    std::map<std::string, TextValue, std::less<>> textValues;
    detail::DefaultsFileContents fileContents;
    MutableDictionary registeredValues;

    MutableDictionary effectiveValues;
    bool isSynchronizationPending = false;
    detail::RecoveryFile recoveryFile{path};
    detail::BackgroundWriter writer{loop};
    FileWatcher watcher{path};
    Subscription fileSubscription;
    Subscription saveTimer;
    detail::TerminationHook terminationHook{loop, [this] { saveAtEnd(); },
                                            [this] { runReportingErrors([&] { saveAtEnd(); }); }};
};

CAROB_DEFINE_CLASS(UserDefaults, "UserDefaults");

UserDefaults::UserDefaults(std::string_view domain, UserDefaultsOptions options)
    : state_(std::make_unique<State>(*this, detail::resolveDefaultsPath(domain, std::move(options.folder)),
                                     std::move(options.onError))) {
    State* state = state_.get();
    state->fileSubscription = state->watcher.onChange(
        [state](FileEvent) { state->runReportingErrors([&] { state->synchronizeInBackground(); }); });
    state->runReportingErrors([&] { state->synchronize(); });
}

UserDefaults::~UserDefaults() {
    state_->runReportingErrors([&] { state_->saveAtEnd(); });
}

const std::string& UserDefaults::path() const noexcept {
    return state_->path;
}

void UserDefaults::registerDefaults(const Dictionary& values) {
    state_->registeredValues.merge(values);
    state_->refreshKeys(values.keys());
}

std::vector<std::string> UserDefaults::applyArguments(const std::vector<std::string>& arguments) {
    detail::ParsedArguments parsed = detail::parseDefaultsArguments(arguments, [&](std::string_view key) {
        return detail::isBooleanValue(state_->registeredValues[key]) || detail::isBooleanValue(get(key));
    });
    const MutableArray keys;
    for (auto& [key, argument] : parsed.overrides) {
        keys.append(key);
        state_->arguments.insert_or_assign(key, std::move(argument));
    }
    state_->refreshKeys(keys);
    return std::move(parsed.otherArguments);
}

Id UserDefaults::get(std::string_view key) const {
    return state_->effectiveValues[key];
}

void UserDefaults::readValue(std::string_view key, const Type& type, void* value) const {
    const auto argument = state_->arguments.find(key);
    const bool usesArgumentText =
        argument != state_->arguments.end() && (type.kind == TypeKind::string || type == typeOf<String>() ||
                                                type == typeOf<std::optional<std::string>>());
    try {
        detail::convertDefaultsValue(usesArgumentText ? argument->second.getText() : get(key), type, value);
    } catch (Error& error) {
        error.prependKey(key);
        throw;
    }
}

void UserDefaults::set(std::string_view key, const Id& value) {
    const Id boxedKey(key);
    Id snapshot;
    if (!value.isNil()) {
        // The round trip validates the value, and makes a copy that later changes to `value` do not affect.
        snapshot = readPropertyList(writePropertyList(Dictionary{{boxedKey, value}}, PropertyListFormat::xml))
                       .as<Dictionary>()[boxedKey];
        if (const PropertyListFormat format = state_->fileContents.format; format != PropertyListFormat::xml)
            static_cast<void>(writePropertyList(
                detail::applyDefaultsChanges({}, {{std::string(key), snapshot}}, format), format));
    }
    state_->unsavedChanges.insert_or_assign(std::string(key), snapshot);
    state_->terminationHook.noteChange();
    state_->scheduleSave(State::saveDelay);
    state_->refreshKeys({boxedKey});
}

Dictionary UserDefaults::dictionary() const {
    return state_->effectiveValues;
}

void UserDefaults::synchronize() {
    const Id retainedSelf(this);
    state_->synchronize();
}

Id UserDefaults::getKeyedValueBody(const std::string& key) const {
    return get(key);
}

void UserDefaults::setKeyedValueBody(const Id& value, const std::string& key) {
    set(key, value);
}

bool UserDefaults::automaticallyNotifiesObserversForKeyBody(Class, const std::string&) {
    return false;
}

bool UserDefaults::acceptsDottedKeysBody(Class) {
    return true;
}

} // namespace carob
