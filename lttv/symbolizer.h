/* What the module `symbols` offers to the modules that need it: stacks, and the names of functions. */
#ifndef LTTV_SYMBOLIZER_H
#define LTTV_SYMBOLIZER_H

#include <lttv/state.h>

G_BEGIN_DECLS

typedef struct LttvSymbolizer LttvSymbolizer;

/** A function in a stack. It lives until the run ends; equal locations are one pointer, as are equal names.
 */
typedef struct LttvLocation {
	const char *symbol; // or NULL
	const char *dso;    // the mapped file, or NULL
	const char *label;  // the symbol; else the file, as "[libc.so.6]"; else "[unknown]"
	const char *source; // "file.c:12", or NULL
	LttvSpace space;
	const struct LttvLocation *outer; // the function that it is inlined into, or NULL
} LttvLocation;

/** A weighted stack. Valid during the callback; it may gain members at the end. */
typedef struct {
	const char *event;	  // what the weight counts: an event's name, or LTTV_OFF_CPU
	const char *profile;	  // the same, but one name for an event on all kinds of core of a hybrid CPU
	const LttEventType *type; // of that event; NULL for LTTV_OFF_CPU
	const LttvThread *thread;
	const char *comm;		   // or NULL
	int32_t tid, pid, cpu;		   // or LTT_UNKNOWN
	int64_t time;			   // or LTT_NO_TIME
	uint64_t address;		   // of the innermost frame
	uint64_t weight;		   // the sample's period, or ns
	uint32_t samples;		   // 1; 0 if it only adds weight to the thread's previous stack
	size_t depth;			   // at least 1
	const LttvLocation *const *frames; // innermost first
} LttvStack;

#define LTTV_OFF_CPU "off-cpu"

typedef enum {
	LTTV_STACK_SYMBOLS = 1 << 0, // else a location has only its file
	LTTV_STACK_LINES = 1 << 1,   // also its source line; implies symbols
	LTTV_STACK_CALLERS = 1 << 2, // whole stacks, with inlined functions; else one frame
	LTTV_STACK_MEMBERS = 1 << 3, // a stack for each member of a group that its leader samples
	LTTV_STACK_OFF_CPU = 1 << 4, // not samples, but where threads left the CPU, weighted by the time away
} LttvStackFlags;

typedef void (*LttvStackFunc)(void *data, const LttvStack *stack);

/** Private: use the functions below. */
struct LttvSymbolizer {
	const char *(*name)(LttvSymbolizer *, const LttvSample *, const LttvFrame *);
	void (*on_stack)(LttvSymbolizer *, LttvStackFlags, LttvStackFunc, void *);
};

/**
 * lttv_on_stack:
 * In the start() of a module that needs "symbols": subscribes to the samples that pass the filter, unwound
 * and named. All come before finish(), but one whose user stack is deferred comes late.
 */
__attribute__((visibility("default"))) void lttv_on_stack(const LttvContext *context, LttvStackFlags flags,
							  LttvStackFunc func, void *data);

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
