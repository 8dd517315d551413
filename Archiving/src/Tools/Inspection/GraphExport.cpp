#include <carob/Archiving/GraphExport.h>

#include "Streaming/ValueStream.h"
#include "TreeExpansion.h"

#include <carob/Archiving/Inspection.h>
#include <carob/Archiving/PropertyListEditor.h>

namespace carob {

Id buildPropertyList(const ValueGraph& graph) {
    return detail::buildValue([&](detail::ValueSink& sink) {
        sink.exactNumbers = true;
        detail::TreeExpansion(graph).emit(sink, [](const Id& value, detail::ValueSink& out) {
            if (propertyListTypeOf(value))
                detail::emitValue(value, out);
            else
                out.string(plainText(value));
        });
    });
}

} // namespace carob
