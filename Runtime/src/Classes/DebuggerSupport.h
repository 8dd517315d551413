#pragma once

/// \file
/// Embeds the gdb printers of Runtime/gdb/carob.py, and asserts the offsets that they read. Only
/// Registry.cpp includes this, because every static link has that object file.

#include "ClassData.h"

#include <GdbPrinters.h>

#include <cstddef>

// An entry of kind 4 is a name and an inline Python script, which gdb runs when it loads this object file.
// The section is not mapped at run time, and `strip` removes it. The script gets its own global namespace.
asm(".pushsection .debug_gdb_scripts, \"MS\", %progbits, 1\n"
    ".byte 4\n"
    ".ascii \"carob.py\\n\"\n"
    ".asciz \"exec(compile(bytes.fromhex('" CAROB_GDB_PRINTERS_HEX "'), 'carob.py', 'exec'), {})\\n\"\n"
    ".popsection\n");

namespace carob::detail {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
static_assert(offsetof(ClassData, original) == 1048 && offsetof(ClassData, name) == 1184 &&
              offsetof(ClassData, instanceClass) == 1224 && offsetof(ClassData, record) == 1232 &&
              offsetof(ClassData, declared) == 1240 && offsetof(ClassData, layout.headerOffset) == 1272 &&
              offsetof(ClassData, ivars) == 1312);
static_assert(offsetof(ClassRecord, pointerType) == 16 && offsetof(Type, info) == 24);
static_assert(sizeof(Member) == 88 && offsetof(Member, type) == 16 && offsetof(Member, offset) == 24);
#pragma GCC diagnostic pop

} // namespace carob::detail
