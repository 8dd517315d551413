#pragma once

#include <gtest/gtest.h>

// RapidCheck uses std::aligned_storage, and clang reports that even from a system header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <rapidcheck/gtest.h>
#pragma GCC diagnostic pop
