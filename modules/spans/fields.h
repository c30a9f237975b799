/* The fields that the options name: finding them in event types, and reading them as cells. */
#ifndef SPANS_FIELDS_H
#define SPANS_FIELDS_H

#include <lttv/analysis.h>
#include <lttv/state.h>
#include <lttv/table.h>

enum { MAX_FIELDS = 4 }; // of --key, and of --by

/** An event without a field of one of these names has it all the same. */
typedef enum { SOURCE_NONE, SOURCE_FIELD, SOURCE_CPU, SOURCE_TID, SOURCE_PID, SOURCE_COMM } SourceKind;

typedef struct {
	SourceKind kind;
	const LttField *field;
} Source;

/** Its kind is %SOURCE_NONE unless @type has a number or a string called @name. */
Source source_find(const LttEventType *type, const char *name);

/** Returns: the value, which is null if @event lacks it. A string is valid as long as @event. */
LttvCell source_read(const Source *source, const LttEvent *event, const LttvThread *thread);

/** Whether @patterns, as for lttv_match_name(), match the name or the short name of @type. */
bool type_matches(const LttEventType *type, const char *patterns);

/** Returns: (transfer full): the end of a message about the unknown @word. It appends a NULL to @names. */
char *suggest_name(const char *word, GPtrArray *names);

/** Each sets a usage error that names the nearest valid name. Returns: false. */
bool fail_for_event(const LttvContext *context, const char *option, const char *name, GError **error);
bool fail_for_field(const LttEventType *type, const char *option, const char *name, GError **error);

/** Whether more event types may appear, so that a missing one is not yet an error. */
bool has_late_types(const LttvContext *context);

#endif
