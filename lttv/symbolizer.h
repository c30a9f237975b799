/* What the module `symbols` offers to the modules that need it: the names of functions. */
#ifndef LTTV_SYMBOLIZER_H
#define LTTV_SYMBOLIZER_H

#include <lttv/state.h>

G_BEGIN_DECLS

typedef struct LttvSymbolizer LttvSymbolizer;

/** Private: use the functions below. */
struct LttvSymbolizer {
	const char *(*name)(LttvSymbolizer *, const LttvSample *, const LttvFrame *);
};

/** For the start() of a module that needs "symbols". Returns: (transfer none): valid until its clear(). */
static inline LttvSymbolizer *lttv_symbolizer_get(const LttvContext *context)
{
	LttvSymbolizer *symbolizer = (LttvSymbolizer *)lttv_find_module(context, "symbols");
	if (!symbolizer)
		g_error("lttv_symbolizer_get() is for a module with .needs = LTTV_NEEDS(\"symbols\")");
	return symbolizer;
}

/**
 * lttv_symbolizer_name:
 * Finds the function that @frame of @sample lies in. A file is read when it is first needed.
 * Returns: (transfer none) (nullable): its name, valid until the run ends. Equal names are one pointer.
 */
static inline const char *lttv_symbolizer_name(LttvSymbolizer *symbolizer, const LttvSample *sample,
					       const LttvFrame *frame)
{
	return symbolizer->name(symbolizer, sample, frame);
}

G_END_DECLS
#endif
