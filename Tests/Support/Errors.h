#pragma once

#include <carob/Runtime/Error.h>

#include <gmock/gmock.h>

/// Expects the statement to throw a carob::Error with that code, whose message contains `text`.
#define EXPECT_ERROR(errorCode, text, ...)                                                                   \
    try {                                                                                                    \
        __VA_ARGS__;                                                                                         \
        ADD_FAILURE() << "no error from " #__VA_ARGS__;                                                      \
    } catch (const ::carob::Error& thrown) {                                                                 \
        EXPECT_EQ(thrown.code(), ::carob::ErrorCode::errorCode) << thrown.what();                            \
        EXPECT_THAT(thrown.what(), ::testing::HasSubstr(text));                                              \
    }
