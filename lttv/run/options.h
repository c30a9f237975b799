/* The options of a run and their values, kept apart from any state so that many sessions can use them. */
#ifndef LTTV_OPTIONS_H
#define LTTV_OPTIONS_H

#include <lttv/module.h>
#include <lttv/run/builtin.h>

/** One option of one owner. "OWNER.NAME" sets it alone; "NAME" sets all of that name that do not yield. */
typedef struct {
	const LttvOption *option;
	char *qualified_name;
	bool is_core, is_third_party, is_new, captures;
	GPtrArray *values; // a string for each use, "" for a flag, and a NULL
} LttvSetting;

typedef struct {
	GPtrArray *settings; // those of modules, then those of the core
	unsigned n_of_modules;
	GArray *uses;
} LttvOptions;

LttvOptions *lttv_options_new(void);
void lttv_options_free(LttvOptions *options);

/** @builtin is NULL for a third-party module. */
void lttv_options_declare(LttvOptions *options, const char *owner, const LttvBuiltin *builtin,
			  const LttvOption *declared);

/** Returns: (transfer none) (nullable): setting @index, or NULL past the last. */
LttvSetting *lttv_options_at(const LttvOptions *options, unsigned index);
/** Returns: (transfer none) (nullable): the setting that was declared by @option. */
LttvSetting *lttv_options_find(const LttvOptions *options, const LttvOption *option);

/** Returns: (transfer none): the plain name if that reaches @setting, else the qualified one. */
const char *lttv_options_name_of(const LttvOptions *options, const LttvSetting *setting);
/** Returns the short form of @setting, or 0 if it has none or another option took it. */
char lttv_options_letter_of(const LttvOptions *options, const LttvSetting *setting);

/** @value is NULL for a flag. */
bool lttv_options_set(LttvOptions *options, const char *name, const char *value, GError **error);

/** Returns: (transfer full): "; did you mean --NAME?" or "". */
char *lttv_options_suggest(const LttvOptions *options, const char *name);

/** Sets the members of @state for those of @declared that were given. They point into @options. */
bool lttv_options_apply(const LttvOptions *options, const LttvOption *declared, void *state, GError **error);

/** Appends the given options, quoted for a shell: those in @names if @is_wanted, and else all others. */
void lttv_options_spell(const LttvOptions *options, const char *const *names, bool is_wanted, GString *line);

static inline bool lttv_setting_is_given(const LttvSetting *setting)
{
	return setting->values->len > 1;
}

#endif
