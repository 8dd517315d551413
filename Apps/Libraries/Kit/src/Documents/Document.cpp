/// \file
/// A document decides whether to save by comparing the model's encoding with that of the last save. Observing
/// only records undo steps and makes the comparison happen sooner.

#include <carob/Kit/Document.h>

#include "FirstChange.h"
#include "PeriodicCheck.h"
#include "Persistence/BackgroundWriter.h"
#include "Persistence/TerminationHook.h"
#include "RecoveryArchive.h"
#include "SaveOperation.h"

#include <carob/Runtime/detail/Assert.h>

#include <format>
#include <set>

namespace carob {

struct [[gnu::visibility("hidden")]] AnyDocument::State : std::enable_shared_from_this<State> {
    using SaveOperation = detail::SaveOperation;

    static constexpr std::size_t defaultLevelsOfUndo = 10'000;

    State(const std::string& reportedPath, Decode decoder, DocumentOptions documentOptions)
        : path(reportedPath), decode(decoder), options(std::move(documentOptions)),
          file(reportedPath, options.archiving.format) {
        undoManager.setLevelsOfUndo(defaultLevelsOfUndo);
        if (options.autosaveDelay)
            periodicCheck.emplace(loop, *options.autosaveDelay, [this] { scheduleAutosave({}); });
    }

    /// If `createModel` is null, the file must exist.
    void load(CreateModel createModel) {
        finishAutosave();
        detail::DocumentFile newFile = file;
        Contents newContents;
        Subscription newSubscription;
        try {
            const std::optional<Data> bytes = newFile.read(!createModel, options.unarchiving.limits);
            newContents = bytes ? decode(*bytes, options.unarchiving) : createModel();
            if (newContents.model.isNil())
                throw Error(ErrorCode::nilValue, "the archive's root is nil; expected an object");
            newSubscription = observeGraph(newContents.model, [this](const Change& change) {
                firstChange.record(change);
                undoManager.registerChange(change);
                handleChange();
            });
            savedEncoding = bytes.value_or(Data());
        } catch (Error& error) {
            error.setFile(path);
            throw;
        }
        graphSubscription = std::move(newSubscription);
        file = std::move(newFile);
        undoManager.removeAllActions();
        std::swap(contents, newContents);
        reportedUnmatchedKeyPaths.clear();
        hasConflict = isSaveForced = false;
        try {
            // The file's bytes differ from the encoding if another program or another schema wrote them.
            if (Data encoding = encodeModel(nullptr); encoding != savedEncoding)
                savedEncoding = std::move(encoding);
        } catch (...) { // NOLINT(bugprone-empty-catch): a save reports the error if it persists.
        }
        beginComparisonPeriod();
        file.getRecoveryFile().remove();
    }

    /// The model as a binary archive. Adds the errors that are not yet reported to `unmatchedFieldErrors`.
    Data encodeModel(std::vector<Error>* unmatchedFieldErrors) {
        ArchiveOptions archiving = options.archiving;
        archiving.format = PropertyListFormat::binary;
        archiving.onUnmatchedUnknownFields = [&](const Error& error) {
            if (unmatchedFieldErrors && !reportedUnmatchedKeyPaths.contains(error.location().keyPath))
                unmatchedFieldErrors->push_back(error);
        };
        const auto startTime = std::chrono::steady_clock::now();
        Data encoding = contents.encode(contents.graph, archiving);
        encodingTime = std::chrono::steady_clock::now() - startTime;
        return encoding;
    }

    /// Called when the model has just been encoded, so that every earlier change is accounted for.
    void beginComparisonPeriod() {
        autosaveTimer = {};
        hasChangedSinceEncoding = false;
        firstChange.reset();
        if (periodicCheck)
            periodicCheck->restart(originalClassOf(contents.model), encodingTime);
    }

    void handleChange() {
        hasChangedSinceEncoding = true;
        terminationHook.noteChange();
        if (options.autosaveDelay)
            scheduleAutosave(*options.autosaveDelay);
    }

    void scheduleAutosave(std::chrono::milliseconds delay) {
        if (!autosaveTimer.isActive() && !runningSave && !loop.isClosed())
            autosaveTimer = loop.after(delay, [this] { startAutosave(); });
    }

    bool hasUnsavedChanges() noexcept {
        if (isSaveForced || runningSave || file.hasIncompleteWrite() || firstChange.isStillInEffect())
            return true;
        try {
            if (encodeModel(nullptr) == savedEncoding) {
                firstChange.reset();
                return false;
            }
            if (options.autosaveDelay)
                scheduleAutosave(*options.autosaveDelay);
        } catch (...) { // NOLINT(bugprone-empty-catch): a model that cannot be encoded is not saved.
        }
        return true;
    }

    /// Encodes the model. Returns null if there is nothing to save.
    std::shared_ptr<SaveOperation> prepareSave() {
        CAROB_ASSERT(!runningSave);
        auto operation = std::make_shared<SaveOperation>(file);
        operation->isForced = std::exchange(isSaveForced, false);
        try {
            operation->encoding = encodeModel(&operation->unmatchedFieldErrors);
        } catch (...) {
            operation->failure = std::current_exception();
            try {
                operation->encoding = detail::createRecoveryArchive(contents.model);
            } catch (...) { // NOLINT(bugprone-empty-catch): the error message reports the missing file.
            }
        }
        beginComparisonPeriod();
        if (operation->failure || operation->isForced || file.hasIncompleteWrite() ||
            operation->encoding != savedEncoding)
            return operation;
        file.getRecoveryFile().remove();
        return nullptr;
    }

    /// Applies the results of an operation that has run. The caller reports its failure.
    void completeSave(SaveOperation& operation) {
        file = operation.file;
        if (operation.failure) {
            hasConflict = hasConflict || operation.isConflict;
            isSaveForced = isSaveForced || operation.isForced;
            firstChange.disable();
        } else {
            hasConflict = false;
            savedEncoding = operation.encoding;
        }
        if (options.autosaveDelay) {
            periodicCheck->restart(originalClassOf(contents.model), encodingTime);
            if (operation.failure && !operation.isConflict)
                scheduleAutosave(options.retryDelay);
            else if (hasChangedSinceEncoding)
                scheduleAutosave(*options.autosaveDelay);
        }
        if (!operation.failure)
            reportUnmatchedFields(operation);
    }

    void reportUnmatchedFields(const SaveOperation& operation) {
        for (const Error& error : operation.unmatchedFieldErrors)
            reportedUnmatchedKeyPaths.insert(error.location().keyPath);
        for (const Error& error : operation.unmatchedFieldErrors) {
            Error report(
                error.code(),
                std::format("{}; the document was saved without these fields, and the previous file is {}",
                            error.message(), operation.previousFilePath),
                error.location());
            report.setFile(path);
            reportError(report);
        }
    }

    void startAutosave() {
        const std::shared_ptr<State> self = shared_from_this();
        runningSave = prepareSave();
        if (!runningSave)
            return;
        try {
            writer.start([operation = runningSave] { operation->run(); }, [this] { completeAutosave(); });
        } catch (const Error&) { // Without a thread, blocking the loop is better than not saving.
            runningSave->run();
            completeAutosave();
        }
    }

    void completeAutosave() {
        const std::shared_ptr<State> self = shared_from_this();
        const std::shared_ptr<SaveOperation> operation = std::move(runningSave);
        const bool isRepeatedConflict = hasConflict && operation->isConflict;
        completeSave(*operation);
        if (operation->failure && !isRepeatedConflict)
            reportError(operation->describeFailure(path));
    }

    /// Waits for a running autosave. Its failure is not reported, because the caller supersedes it.
    void finishAutosave() {
        const std::shared_ptr<SaveOperation> operation = std::move(runningSave);
        if (writer.wait())
            completeSave(*operation);
    }

    /// Saves on this thread. Returns the operation if it failed, or else null.
    std::shared_ptr<SaveOperation> saveSynchronously(bool ignoresConflict) {
        finishAutosave();
        std::shared_ptr<SaveOperation> operation = prepareSave();
        if (!operation)
            return nullptr;
        operation->ignoresConflict = ignoresConflict;
        operation->run();
        completeSave(*operation);
        return operation->failure ? operation : nullptr;
    }

    void saveOnRequest(bool ignoresConflict) {
        const std::shared_ptr<State> self = shared_from_this();
        isSaveForced = true;
        if (const std::shared_ptr<SaveOperation> failed = saveSynchronously(ignoresConflict)) {
            try {
                std::rethrow_exception(failed->failure);
            } catch (const Error&) { // Other exceptions come from the model's own code, and keep their type.
                throw failed->describeFailure(path);
            }
        }
    }

    /// Returns the error to report, if any. The application's termination and the destructor both call this,
    /// and report one conflict only once.
    std::optional<Error> saveAtEnd() {
        const std::shared_ptr<SaveOperation> failed = saveSynchronously(false);
        if (!failed || (failed->isConflict &&
                        std::exchange(reportedConflictEncoding, failed->encoding) == failed->encoding))
            return std::nullopt;
        return failed->describeFailure(path);
    }

    void handleTermination() {
        const std::shared_ptr<State> self = shared_from_this();
        if (std::optional<Error> error = saveAtEnd())
            throw std::move(*error);
    }

    void close() noexcept {
        if (contents.model.isNil())
            return; // The program is exiting while the file is being opened.
        if (!terminationHook.ownsChanges())
            return; // The unsaved changes belong to the parent process.
        const std::shared_ptr<State> self = shared_from_this();
        loop.reportingErrors([&] {
            if (const std::optional<Error> error = saveAtEnd())
                reportError(*error);
        });
    }

    void reportError(const Error& error) const noexcept {
        if (options.onError)
            loop.reportingErrors([&] { options.onError(error); });
        else
            loop.reportError(std::make_exception_ptr(error));
    }

    const std::string path;
    const Decode decode;
    const DocumentOptions options;
    const RunLoopRef loop = RunLoop::current();

    // The graph breaks only cycles that nothing else retains, so it precedes every other reference to the
    // model.
    Contents contents;
    UndoManager undoManager;
    Subscription graphSubscription;

    detail::DocumentFile file;
    Data savedEncoding; ///< The model's encoding when the file was last read or written.
    Data reportedConflictEncoding;
    std::set<std::string> reportedUnmatchedKeyPaths;
    detail::FirstChange firstChange;
    RunLoopRef::Duration encodingTime{};
    bool hasChangedSinceEncoding = false;
    bool isSaveForced = false;
    bool hasConflict = false;

    std::shared_ptr<SaveOperation> runningSave; ///< Only the writer's thread accesses its members.
    detail::BackgroundWriter writer{loop};
    Subscription autosaveTimer;
    std::optional<detail::PeriodicCheck> periodicCheck;
    detail::TerminationHook terminationHook{loop, [this] { handleTermination(); }, [this] { close(); }};
};

AnyDocument::AnyDocument(const std::filesystem::path& path, Decode decode, CreateModel createModel,
                         DocumentOptions options)
    : state_(std::make_shared<State>(path.native(), decode, std::move(options))) {
    state_->load(createModel);
}

AnyDocument::AnyDocument(AnyDocument&&) noexcept = default;

AnyDocument& AnyDocument::operator=(AnyDocument&& other) noexcept {
    AnyDocument previous(std::move(other));
    state_.swap(previous.state_);
    return *this;
}

AnyDocument::~AnyDocument() {
    if (state_)
        state_->close();
}

const std::string& AnyDocument::path() const noexcept {
    return state_->path;
}

std::string AnyDocument::recoveryPath() const {
    return state_->file.getRecoveryFile().getPath();
}

UndoManager& AnyDocument::undoManager() const noexcept {
    return state_->undoManager;
}

bool AnyDocument::hasUnsavedChanges() const noexcept {
    return state_->hasUnsavedChanges();
}

bool AnyDocument::hasConflict() const noexcept {
    return state_->hasConflict;
}

void AnyDocument::noteChange() {
    state_->isSaveForced = true;
    state_->handleChange();
}

void AnyDocument::save() {
    state_->saveOnRequest(false);
}

void AnyDocument::overwrite() {
    state_->saveOnRequest(true);
}

void AnyDocument::revert() {
    const std::shared_ptr<State> state = state_;
    state->load(nullptr);
}

const Id& AnyDocument::anyModel() const noexcept {
    return state_->contents.model;
}

} // namespace carob
