#pragma once

#include "Formats/PropertyList/SourceFile.h"
#include "KeyPaths/KeyPathEdit.h"

namespace carob::detail {

/// The value of a property list or JSON file as a tree for key paths, in which a node is the value itself.
class PropertyListTree final : public EditableTree {
public:
    struct Options {
        bool exactNumbers = false; ///< As PropertyListReadOptions::exactNumbers.

        /// Whether a key that is not a string matches its plainText(). A failed lookup then takes linear
        /// time.
        bool matchesNonStringKeys = false;
    };

    /// Errors: as readPropertyList().
    PropertyListTree(const Data& file, const Limits& limits, Options options);

    [[nodiscard]] PropertyListFormat getFormat() const noexcept { return source_.format(); }

    /// Returns the value of `node` in a form that later edits do not affect.
    [[nodiscard]] Id copyValue(const Id& node) const;

    /// Returns the file with the edits. Errors: unsupported, with the key path of a value that the format
    /// cannot represent; limitExceeded.
    [[nodiscard]] Data serialize() const;

    Id getRoot() override { return root_; }
    NodeShape getShape(const Id& node) override;
    Id findChild(const Id& node, std::string_view key) override;
    std::size_t getMaxKeyLength(const Id& node) override;
    std::size_t getElementCount(const Id& node) override;
    Id getElement(const Id& node, std::size_t index) override;
    Id getPrototype(const Id& node) override { return node; }
    void forEachKey(const Id& node, FunctionRef<void(std::string_view)> visit) override;

    void setRoot(const Id& value) override;
    void setChild(ContainerPath path, std::string_view key, const Id& value) override;
    void insertElement(ContainerPath path, std::size_t index, const Id& value) override;
    void removeChild(ContainerPath path, std::string_view key) override;
    void mergeValues(ContainerPath path, const Id& values) override;

private:
    /// Returns the key of `dictionary` that `key` matches, or `key` as a String if there is none.
    [[nodiscard]] Id findStoredKey(const AnyDictionary& dictionary, std::string_view key) const;

    void storeChild(const Id& mutableContainer, std::string_view key, Id child) const;

    /// Makes each container on `path` mutable, and returns the last one.
    Id beginEdit(ContainerPath path);

    /// Returns an immutable deep copy of a value that the caller supplied.
    [[nodiscard]] Id importValue(const Id& value) const;

    [[nodiscard]] Data encodeVerifiedText(const Data& text) const;
    [[nodiscard]] bool isReadBackCorrectly(const Data& file, const Data& text) const;

    Data file_;
    Limits limits_;
    Options options_;
    SourceFile source_;
    Id original_;
    Id root_; ///< Only the containers on the path to an edit are mutable, and no caller shares those.
    bool isEdited_ = false;
    std::optional<std::size_t> editedIndex_; ///< Of the last element that was inserted or removed.
};

} // namespace carob::detail
