#pragma once

/// \file
/// The layouts of locales, character sets, date intervals, units and measurements, for the table in
/// Layouts.cpp.
///
/// Several records can stand for one of these values: a character set has four forms, and a unit may have a
/// specifier that only Apple's formatters use. A value that was read therefore keeps the fields of its
/// record, and is written with those fields again.

#include "Layouts.h"

#include <carob/Foundation/Dimension.h>

namespace carob::detail::layout {

Id readLocale(Coder& coder);
Id readCharacterSet(Coder& coder);
Id readDateInterval(Coder& coder);
Id readUnit(Coder& coder, Dimension dimension);
Id readMeasurement(Coder& coder);

template <Dimension UnitDimension> Id readUnitOf(Coder& coder) {
    return readUnit(coder, UnitDimension);
}

void writeLocale(const Id& value, RecordWriter& coder);
void writeCharacterSet(const Id& value, RecordWriter& coder);
void writeDateInterval(const Id& value, RecordWriter& coder);
void writeUnit(const Id& value, RecordWriter& coder);
void writeMeasurement(const Id& value, RecordWriter& coder);

} // namespace carob::detail::layout
