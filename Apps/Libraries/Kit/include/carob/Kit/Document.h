#pragma once

/// \file
/// A model that is saved to a file automatically, with undo.

#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/KeyedUnarchiver.h>
#include <carob/Kit/UndoManager.h>
#include <carob/Runtime/Error.h>

namespace carob {

/// When and how a document is saved and read.
struct DocumentOptions {
    /// The time from the first unsaved change to the autosave. Without a value, the document is saved only on
    /// request and when it or the program ends.
    std::optional<std::chrono::milliseconds> autosaveDelay = std::chrono::seconds(1);

    /// The time from a failed save to the next autosave.
    std::chrono::milliseconds retryDelay = std::chrono::seconds(5);

    /// An existing file keeps its format and compression, unless `format` is XML. The document replaces
    /// `onUnmatchedUnknownFields`, and passes those errors to `onError`.
    ArchiveOptions archiving = {};
    UnarchiveOptions unarchiving = {};

    /// Receives the errors that no caller can catch: a failed autosave, a failed save at the end, and a save
    /// that omitted unknown fields. By default, the run loop's error handler receives them.
    std::function<void(const Error&)> onError = {};
};

/// The operations of a Document that do not depend on the model's class.
///
/// Every edit is saved, however it was made. A change that observeGraph() reports is recorded for undo and
/// saved after `autosaveDelay`. Other edits are found by comparing the model's encoding with the last save:
/// periodically, on ApplicationWillTerminate, in `std::exit` and in the destructor. An autosave encodes the
/// model on the loop, and replaces the file atomically on a dedicated thread.
///
/// A save that fails writes the model to a recovery file, and its error gives that file's path. If another
/// writer has changed the file, the error is conflict, and the document saves only to the recovery file until
/// revert() or overwrite() is called.
///
/// Ownership: when the document releases its model, it breaks the strong cycles that were read from the file
/// and that nothing else retains.
/// Threads: use it, and change its model, on the thread that created it. It uses that thread's run loop.
class CAROB_EXPORT AnyDocument {
public:
    AnyDocument(AnyDocument&&) noexcept;
    AnyDocument& operator=(AnyDocument&&) noexcept;
    ~AnyDocument();

    [[nodiscard]] const std::string& path() const noexcept;

    /// The path of the file that holds the changes that could not be saved, or an empty string.
    [[nodiscard]] std::string recoveryPath() const;

    /// The document's undo history. By default it keeps at most 10,000 steps.
    [[nodiscard]] UndoManager& undoManager() const noexcept;

    /// Whether the model differs from the last completed save. It may have to encode the model to find out.
    [[nodiscard]] bool hasUnsavedChanges() const noexcept;

    /// Whether a save found that another writer had changed the file, and the conflict is unresolved.
    [[nodiscard]] bool hasConflict() const noexcept;

    /// Marks the document as changed, so that it is saved after `autosaveDelay` even if the model is
    /// unchanged.
    void noteChange();

    /// Saves, and returns when the file is on the disk.
    /// Errors: io; conflict; timedOut if another writer keeps the file locked; those of archive().
    void save();

    /// Saves even if another writer has changed the file, which resolves a conflict.
    /// Errors: those of save(), except conflict.
    void overwrite();

    /// Replaces the model with a new one that is read from the file. It discards the unsaved changes, their
    /// recovery file and the undo history. Errors, which change nothing: io; those of unarchive().
    void revert();

protected:
    /// \cond
    /// A model with the Graph that holds its cycles and the archive's other top-level keys.
    struct Contents {
        std::shared_ptr<const void> graph; // Declared first, so that it outlives `model`.
        Id model;
        Data (*encode)(const std::shared_ptr<const void>& graph, const ArchiveOptions& options) = nullptr;
    };
    using Decode = Contents (*)(const Data&, const UnarchiveOptions&);
    using CreateModel = Contents (*)();

    /// If `createModel` is null, the file must exist.
    AnyDocument(const std::filesystem::path& path, Decode decode, CreateModel createModel,
                DocumentOptions options);

    [[nodiscard]] const Id& anyModel() const noexcept;
    /// \endcond

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// A model of class `T` that is stored in a keyed archive.
///
///     auto document = Document<Roster>::openOrCreate("roster.plist");
///     document->students.append(student);   // saved within a second, and undoable
template <class T> class Document final : public AnyDocument {
public:
    /// Opens an existing file. Errors, which name the file: io; those of unarchive().
    [[nodiscard]] static Document open(const std::filesystem::path& path, DocumentOptions options = {}) {
        return Document(path, nullptr, std::move(options));
    }

    /// Opens the file, or starts with a new `T` if it does not exist. The first save then creates the file.
    /// Errors: those of open().
    [[nodiscard]] static Document openOrCreate(const std::filesystem::path& path,
                                               DocumentOptions options = {}) {
        return Document(path, [] { return wrapGraph({make<T>(), {}}); }, std::move(options));
    }

    /// The model. revert() replaces it with another object.
    [[nodiscard]] Ref<T> model() const { return anyModel().template as<T>(); }
    Ref<T> operator->() const { return model(); }

private:
    using ModelGraph = Graph<Ref<T>>;

    Document(const std::filesystem::path& path, CreateModel createModel, DocumentOptions options)
        : AnyDocument(path, &decodeContents, createModel, std::move(options)) {}

    static Contents decodeContents(const Data& bytes, const UnarchiveOptions& options) {
        return wrapGraph(unarchiveGraph<T>(bytes, options));
    }

    static Data encodeGraph(const std::shared_ptr<const void>& graph, const ArchiveOptions& options) {
        return archive(*static_cast<const ModelGraph*>(graph.get()), options);
    }

    static Contents wrapGraph(ModelGraph graph) {
        const auto shared = std::make_shared<const ModelGraph>(std::move(graph));
        return {shared, shared->root(), &encodeGraph};
    }
};

} // namespace carob
