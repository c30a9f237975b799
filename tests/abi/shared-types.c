/* Modules hand these to the loader and to each other, so no symbol of a library leads abidiff to them. */
#include <lttv/symbolizer.h>
#include <lttv/table.h>

LttvModule *module;
LttvState *state;
LttvSymbolizer *symbolizer;
LttError *ltt_error;
LttvError *lttv_error;
