#include "config.h"

#include <lttv/run/options.h>
#include <popt.h>
#include <stdlib.h>

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(poptContext, poptFreeContext, NULL)

static void setting_clear(void *setting)
{
	g_ptr_array_unref(((LttvSetting *)setting)->values);
}

LttvOptions *lttv_options_new(void)
{
	LttvOptions *options = g_new0(LttvOptions, 1);
	options->settings = g_array_new(false, false, sizeof(LttvSetting));
	g_array_set_clear_func(options->settings, setting_clear);
	options->unknown = g_ptr_array_new_with_free_func(g_free);
	return options;
}

void lttv_options_free(LttvOptions *options)
{
	g_array_unref(options->settings);
	g_ptr_array_unref(options->unknown);
	g_free(options);
}

static LttvSetting *setting_at(const LttvOptions *options, guint index)
{
	return &g_array_index(options->settings, LttvSetting, index);
}

LttvSetting *lttv_options_find(const LttvOptions *options, const char *name)
{
	for (guint i = 0; i < options->settings->len; i++)
		if (strcmp(setting_at(options, i)->option->name, name) == 0)
			return setting_at(options, i);
	return NULL;
}

bool lttv_options_declare(LttvOptions *options, const LttvOption *declared, GError **error)
{
	for (const LttvOption *option = declared; option && option->name; option++) {
		if (!lttv_options_find(options, option->name)) {
			LttvSetting added = { option, 0, g_ptr_array_new_with_free_func(g_free) };
			g_ptr_array_add(added.values, NULL);
			g_array_append_val(options->settings, added);
		}
		LttvSetting *setting = lttv_options_find(options, option->name);
		if ((setting->option->kind == LTTV_OPTION_FLAG) != (option->kind == LTTV_OPTION_FLAG))
			return lttv_fail(error, LTTV_ERROR_FAILED,
					 "two modules declare --%s, and only one gives it an argument",
					 option->name);
		if (!option->letter)
			continue;
		for (guint i = 0; i < options->settings->len; i++)
			if (setting_at(options, i)->letter == option->letter)
				setting_at(options, i)->letter = 0;
		setting->letter = option->letter;
	}
	return true;
}

bool lttv_options_parse(LttvOptions *options, int argc, char **argv, const char *operand_name, GError **error)
{
	const char *skipped = options->skips_unknown_letters ? G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS : "";
	g_autofree struct poptOption *table =
		g_new0(struct poptOption, options->settings->len + strlen(skipped) + 1);
	for (guint i = 0; i < options->settings->len; i++) {
		const LttvSetting *setting = setting_at(options, i);
		unsigned argument =
			setting->option->kind == LTTV_OPTION_FLAG ? POPT_ARG_NONE : POPT_ARG_STRING;
		table[i] = (struct poptOption){ setting->option->name, setting->letter, argument,
						.val = (int)i + 1 };
	}
	for (size_t i = 0; skipped[i]; i++) // popt takes the first entry that has a letter
		table[options->settings->len + i].shortName = skipped[i];
	g_auto(poptContext) parser =
		poptGetContext(NULL, argc, (const char **)argv, table, POPT_CONTEXT_ARG_OPTS);
	for (int code; (code = poptGetNextOpt(parser)) != -1;) {
		if (code == POPT_ERROR_BADOPT) {
			g_ptr_array_add(options->unknown, g_strdup(poptBadOption(parser, 0)));
			continue;
		}
		if (code < 0)
			return lttv_fail(error, LTTV_ERROR_USAGE, "%s: %s", poptBadOption(parser, 0),
					 poptStrerror(code));
		LttvSetting *setting = code == 0 ? lttv_options_find(options, operand_name)
						 : setting_at(options, (guint)code - 1);
		char *value = poptGetOptArg(parser);
		g_ptr_array_insert(setting->values, (int)setting->values->len - 1,
				   g_strdup(value ? value : ""));
		free(value);
	}
	return true;
}

bool lttv_options_apply(const LttvOptions *options, const LttvOption *declared, void *state, GError **error)
{
	for (const LttvOption *option = declared; option && option->name; option++) {
		const GPtrArray *values = lttv_options_find(options, option->name)->values;
		if (values->len == 1)
			continue;
		const char *last = values->pdata[values->len - 2];
		void *member = (char *)state + option->offset;
		if (option->kind == LTTV_OPTION_FLAG)
			*(bool *)member = true;
		else if (option->kind == LTTV_OPTION_TEXT)
			*(const char **)member = last;
		else if (option->kind == LTTV_OPTION_LIST)
			*(void ***)member = values->pdata;
		else if (!g_ascii_string_to_signed(last, 10, INT64_MIN, INT64_MAX, member, NULL))
			return lttv_fail(error, LTTV_ERROR_USAGE, "--%s takes a whole number, not '%s'",
					 option->name, last);
	}
	return true;
}

static void append_word(GString *line, const char *word)
{
	bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:")];
	g_autofree char *quoted = is_plain ? NULL : g_shell_quote(word);
	g_string_append_printf(line, " %s", is_plain ? word : quoted);
}

void lttv_options_spell(const LttvOptions *options, const char *const *left_out, GString *line)
{
	for (guint i = 0; i < options->settings->len; i++) {
		const LttvSetting *setting = setting_at(options, i);
		if (g_strv_contains(left_out, setting->option->name))
			continue;
		for (char **value = (char **)setting->values->pdata; *value; value++) {
			if (setting->letter)
				g_string_append_printf(line, " -%c", setting->letter);
			else
				g_string_append_printf(line, " --%s", setting->option->name);
			if (setting->option->kind != LTTV_OPTION_FLAG)
				append_word(line, *value);
		}
	}
}
