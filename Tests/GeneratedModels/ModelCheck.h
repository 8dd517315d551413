#pragma once

#include <carob/Archiving.h>

#include <gtest/gtest.h>

#include <string>

/// Expects a model, written back as a tree of values, to equal the file's own.
void expectSameTree(const carob::Data& file, const carob::Id& written);

/// Expects a model, archived again, to hold what the file's archive does.
void expectSameArchive(const carob::Data& file, const carob::Data& written);

template <class T> void expectRoundTrip(const std::string& path, T (*load)(const carob::Data&)) {
    SCOPED_TRACE(path);
    const carob::Data file = carob::Data::readFile(path);
    const T model = load(file);
    if constexpr (requires { model.hasCycles(); })
        expectSameArchive(file, carob::archive(model.root()));
    else if (carob::ArchiveDocument::isArchive(carob::readPropertyList(file)))
        expectSameArchive(file, carob::archive(model));
    else
        expectSameTree(file, carob::toObject(model));
}
