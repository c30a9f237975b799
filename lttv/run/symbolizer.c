/* An exported symbol, so that an older lttv refuses a module that needs it. */
#include "config.h"

#include <lttv/symbolizer.h>

void lttv_on_stack(const LttvContext *context, LttvStackFlags flags, LttvStackFunc func, void *data)
{
	LttvSymbolizer *symbolizer = lttv_symbolizer_get(context);
	symbolizer->on_stack(symbolizer, flags, func, data);
}
