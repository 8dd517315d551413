#pragma once

/// \file
/// The Archiving layer. Link `Carob::Archiving`.
#include <carob/Archiving/ArchiveAttributes.h>
#include <carob/Archiving/ArchiveDocument.h>
#include <carob/Archiving/ArchiveJSON.h>
#include <carob/Archiving/ArchivedObject.h>
#include <carob/Archiving/ArchivedValues.h>
#include <carob/Archiving/Coder.h>
#include <carob/Archiving/Compression.h>
#include <carob/Archiving/FileEdit.h>
#include <carob/Archiving/FileLock.h>
#include <carob/Archiving/Graph.h>
#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/JSON.h>
#include <carob/Archiving/JSONLines.h>
#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Archiving/KeyedUnarchiver.h>
#include <carob/Archiving/Limits.h>
#include <carob/Archiving/Mapping.h>
#include <carob/Archiving/MappingAttributes.h>
#include <carob/Archiving/ModelGenerator.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Archiving/PropertyListEditor.h>
#include <carob/Archiving/PropertyListLint.h>
#include <carob/Archiving/Uid.h>
#include <carob/Archiving/ValueGraph.h>
