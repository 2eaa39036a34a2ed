// GNU's tables of a unit's names, from which a linker makes gdb's index.
#pragma once

#include "emit/dwarf/tree_writer.h"

namespace pleat {

/// Appends the unit's two tables. `header` is where the unit, or its skeleton, lies in `headers`.
void writeNameTables(DwarfSections &sections, const TreeWriter &tree, uint32_t unit, Range extent,
                     DwarfSection::Number headers, Range header);

} // namespace pleat
