#pragma once

/// \file
/// The Foundation layer. Link `Carob::Foundation`.

#include <carob/Foundation/Array.h>
#include <carob/Foundation/AttributedString.h>
#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Calendar.h>
#include <carob/Foundation/CollectionProxies.h>
#include <carob/Foundation/CountedSet.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/DateFormatter.h>
#include <carob/Foundation/Decimal.h>
#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Equality.h>
#include <carob/Foundation/IndexPath.h>
#include <carob/Foundation/IndexSet.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Locale.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/NumberFormatter.h>
#include <carob/Foundation/Object.h>
#include <carob/Foundation/OrderedSet.h>
#include <carob/Foundation/Predicate.h>
#include <carob/Foundation/Range.h>
#include <carob/Foundation/RegularExpression.h>
#include <carob/Foundation/Set.h>
#include <carob/Foundation/SortDescriptor.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/TimeZone.h>
#include <carob/Foundation/URL.h>
#include <carob/Foundation/UUID.h>
#include <carob/Foundation/Unicode.h>
#include <carob/Foundation/Value.h>
#include <carob/Runtime.h>
