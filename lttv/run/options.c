#include "config.h"

#include <lttv/run/messenger.h>
#include <lttv/run/options.h>

typedef struct {
	const LttvSetting *setting; // the first that it reached
	bool is_qualified;
	char *value;
} Use;

static void setting_free(void *data)
{
	LttvSetting *setting = data;
	g_ptr_array_unref(setting->values);
	g_free(setting->qualified_name);
	g_free(setting);
}

static void use_clear(void *use)
{
	g_free(((Use *)use)->value);
}

LttvOptions *lttv_options_new(void)
{
	LttvOptions *options = g_new0(LttvOptions, 1);
	options->settings = g_ptr_array_new_with_free_func(setting_free);
	options->uses = g_array_new(false, false, sizeof(Use));
	g_array_set_clear_func(options->uses, use_clear);
	return options;
}

void lttv_options_free(LttvOptions *options)
{
	g_ptr_array_unref(options->settings);
	g_array_unref(options->uses);
	g_free(options);
}

void lttv_options_declare(LttvOptions *options, const char *owner, const LttvBuiltin *builtin,
			  const LttvOption *declared)
{
	unsigned position = options->n_of_modules;
	for (const LttvOption *option = declared; option && option->name; option++) {
		LttvSetting *setting = g_new(LttvSetting, 1);
		*setting = (LttvSetting){
			.option = option,
			.qualified_name = g_strconcat(owner, ".", option->name, NULL),
			.is_core = builtin == lttv_builtin_find(LTTV_CORE),
			.is_third_party = !builtin,
			.is_new = lttv_builtin_option_is_new(builtin, option->name),
			.captures = lttv_builtin_captures(builtin, option->name),
			.values = g_ptr_array_new(),
		};
		g_ptr_array_add(setting->values, NULL);
		g_ptr_array_insert(options->settings, (int)position++, setting);
		options->n_of_modules += !setting->is_core;
	}
}

LttvSetting *lttv_options_at(const LttvOptions *options, unsigned index)
{
	return index < options->settings->len ? options->settings->pdata[index] : NULL;
}

LttvSetting *lttv_options_find(const LttvOptions *options, const LttvOption *option)
{
	LttvSetting *setting;
	for (unsigned i = 0; (setting = lttv_options_at(options, i)); i++)
		if (setting->option == option)
			break;
	return setting;
}

static bool is_flag(const LttvSetting *setting)
{
	return setting->option->kind == LTTV_OPTION_FLAG;
}

static bool yields_to(const LttvSetting *setting, const LttvSetting *other)
{
	if (other->captures && !setting->captures && !setting->is_third_party)
		return true;
	return setting->is_new && (setting->is_core ? !other->is_core : other->is_third_party);
}

static bool answers_to(const LttvOptions *options, const LttvSetting *setting, const char *name)
{
	if (strcmp(setting->option->name, name) != 0)
		return false;
	const LttvSetting *other;
	for (unsigned i = 0; (other = lttv_options_at(options, i)); i++)
		if (yields_to(setting, other) && strcmp(other->option->name, name) == 0)
			return false;
	return true;
}

/* Returns another option of the same name if only one of the two takes a value. */
static const LttvSetting *find_conflict(const LttvOptions *options, const LttvSetting *setting)
{
	const LttvSetting *other;
	for (unsigned i = 0; (other = lttv_options_at(options, i)); i++)
		if (is_flag(other) != is_flag(setting) && answers_to(options, other, setting->option->name))
			break;
	return other;
}

const char *lttv_options_name_of(const LttvOptions *options, const LttvSetting *setting)
{
	const char *name = setting->option->name;
	return answers_to(options, setting, name) && !find_conflict(options, setting)
		       ? name
		       : setting->qualified_name;
}

/* A letter goes to the last option that has it and does not yield. */
char lttv_options_letter_of(const LttvOptions *options, const LttvSetting *setting)
{
	const LttvSetting *holder = NULL, *other;
	for (unsigned i = 0; (other = lttv_options_at(options, i)); i++)
		if (other->option->letter == setting->option->letter && !(holder && yields_to(other, holder)))
			holder = other;
	if (holder != setting)
		return 0;
	return setting->option->letter;
}

char *lttv_options_suggest(const LttvOptions *options, const char *name)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const LttvSetting *setting;
	for (unsigned i = 0; (setting = lttv_options_at(options, i)); i++)
		if (setting->option->help)
			g_ptr_array_add(names, (char *)lttv_options_name_of(options, setting));
	g_ptr_array_add(names, NULL);
	return lttv_suggest(name, "--", (const char *const *)names->pdata);
}

static bool is_reached(const LttvOptions *options, const LttvSetting *setting, const char *name)
{
	return strcmp(setting->qualified_name, name) == 0 || answers_to(options, setting, name);
}

bool lttv_options_set(LttvOptions *options, const char *name, const char *value, GError **error)
{
	LttvSetting *setting;
	unsigned i = 0;
	while ((setting = lttv_options_at(options, i)) && !is_reached(options, setting, name))
		i++;
	if (!setting) {
		g_autofree char *hint = lttv_options_suggest(options, name);
		return lttv_fail(error, LTTV_ERROR_USAGE, "unknown option --%s%s", name, hint);
	}
	bool is_qualified = strcmp(setting->qualified_name, name) == 0;
	const LttvSetting *conflict = is_qualified ? NULL : find_conflict(options, setting);
	if (conflict)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--%s is ambiguous: use --%s or --%s", name,
				 setting->qualified_name, conflict->qualified_name);
	if (is_flag(setting) != !value)
		return lttv_fail(error, LTTV_ERROR_USAGE, "--%s %s", name,
				 value ? "takes no value" : "needs a value");

	Use use = { setting, is_qualified, g_strdup(value ? value : "") };
	g_array_append_val(options->uses, use);
	for (; (setting = lttv_options_at(options, i)); i++)
		if (is_reached(options, setting, name))
			g_ptr_array_insert(setting->values, (int)setting->values->len - 1, use.value);
	return true;
}

bool lttv_options_apply(const LttvOptions *options, const LttvOption *declared, void *state, GError **error)
{
	for (const LttvOption *option = declared; option && option->name; option++) {
		const GPtrArray *values = lttv_options_find(options, option)->values;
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
			return lttv_fail(error, LTTV_ERROR_USAGE, "--%s takes an integer, not '%s'",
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

static void spell_use(const LttvOptions *options, const Use *use, GString *line)
{
	const LttvSetting *setting = use->setting;
	const char *name = lttv_options_name_of(options, setting);
	char letter = lttv_options_letter_of(options, setting);
	if (use->is_qualified && !setting->is_core)
		g_string_append_printf(line, " --%s", setting->qualified_name);
	else if (letter)
		g_string_append_printf(line, " -%c", letter);
	else
		g_string_append_printf(line, " --%s", name);
	if (!is_flag(setting))
		append_word(line, use->value);
}

void lttv_options_spell(const LttvOptions *options, const char *const *names, bool is_wanted, GString *line)
{
	const LttvSetting *setting;
	for (unsigned i = 0; (setting = lttv_options_at(options, i)); i++) {
		if (g_strv_contains(names, setting->option->name) != is_wanted)
			continue;
		for (unsigned j = 0; j < options->uses->len; j++)
			if (g_array_index(options->uses, Use, j).setting == setting)
				spell_use(options, &g_array_index(options->uses, Use, j), line);
	}
}
