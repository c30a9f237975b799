#include "config.h"

#include <lttv/cli/arguments.h>
#include <popt.h>
#include <stdlib.h>

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(poptContext, poptFreeContext, NULL)

static void argument_clear(void *data)
{
	LttvGivenOption *argument = data;
	g_free(argument->name);
	g_free(argument->value);
}

static void add_entry(GArray *table, const LttvSetting *setting, const char *name, char letter)
{
	unsigned kind = setting->option->kind == LTTV_OPTION_FLAG ? POPT_ARG_NONE : POPT_ARG_STRING;
	struct poptOption entry = { name, letter, kind, .val = (int)table->len + 1 };
	g_array_append_val(table, entry);
}

/* popt takes the first entry that matches. */
static GArray *popt_table(const LttvOptions *options, bool skips_unknown_letters)
{
	GArray *table = g_array_new(true, true, sizeof(struct poptOption));
	const LttvSetting *setting;
	for (unsigned i = 0; (setting = lttv_options_at(options, i)); i++)
		add_entry(table, setting, lttv_options_name_of(options, setting),
			  lttv_options_letter_of(options, setting));
	// An ambiguous name is parsed too, so that setting it explains the conflict.
	for (unsigned i = 0; (setting = lttv_options_at(options, i)); i++) {
		add_entry(table, setting, setting->qualified_name, 0);
		add_entry(table, setting, setting->option->name, 0);
	}
	const char *skipped = skips_unknown_letters ? G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS : "";
	for (; *skipped; skipped++) {
		struct poptOption entry = { .shortName = *skipped };
		g_array_append_val(table, entry);
	}
	return table;
}

GArray *lttv_arguments_parse(const LttvOptions *options, int argc, char **argv, bool skips_unknown_letters,
			     GError **error)
{
	g_autoptr(GArray) table = popt_table(options, skips_unknown_letters);
	const struct poptOption *entries = (const struct poptOption *)table->data;
	g_auto(poptContext) parser =
		poptGetContext(NULL, argc, (const char **)argv, entries, POPT_CONTEXT_ARG_OPTS);
	g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(LttvGivenOption));
	g_array_set_clear_func(arguments, argument_clear);
	for (int code; (code = poptGetNextOpt(parser)) != -1;) {
		LttvGivenOption argument;
		if (code >= 0) {
			char *value = poptGetOptArg(parser);
			argument = (LttvGivenOption){ g_strdup(code ? entries[code - 1].longName : "trace"),
						      g_strdup(value) };
			free(value);
		} else if (code == POPT_ERROR_BADOPT) {
			argument =
				(LttvGivenOption){ g_strdup(poptBadOption(parser, 0)), .is_unknown = true };
		} else {
			g_set_error(error, LTTV_ERROR, LTTV_ERROR_USAGE, "%s: %s", poptBadOption(parser, 0),
				    poptStrerror(code));
			return NULL;
		}
		g_array_append_val(arguments, argument);
	}
	return g_steal_pointer(&arguments);
}
