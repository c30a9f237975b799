#include "config.h"

#include <lttv/cli/help.h>

enum { OPTION_WIDTH = 28, LINE_WIDTH = 100 };

static void describe_option(GString *text, const LttvOptions *options, const LttvOption *option)
{
	const LttvSetting *setting = lttv_options_find(options, option);
	char letter = lttv_options_letter_of(options, setting);
	const char *argument = option->argument			 ? option->argument
			       : option->kind == LTTV_OPTION_INT ? "N"
								 : "TEXT";
	g_autofree char *form = g_strdup_printf("%c%c%c --%s %s", letter ? '-' : ' ', letter ? letter : ' ',
						letter ? ',' : ' ', lttv_options_name_of(options, setting),
						option->kind == LTTV_OPTION_FLAG ? "" : argument);
	g_string_append_printf(text, "  %-*s %s", OPTION_WIDTH, form, option->help);
	if (option->example && OPTION_WIDTH + 5 + strlen(option->help) + strlen(option->example) > LINE_WIDTH)
		g_string_append_printf(text, ":\n  %*s   %s", OPTION_WIDTH, "", option->example);
	else if (option->example)
		g_string_append_printf(text, ": %s", option->example);
	g_string_append_c(text, '\n');
}

static void describe_options(GString *text, const LttvCommand *command, const LttvOption *options)
{
	for (const LttvOption *option = options; option && option->name; option++)
		if (option->help)
			describe_option(text, command->run->plan->options, option);
}

static const char *summary_of(const LttvLoaded *module)
{
	return module->descriptor.summary ? module->descriptor.summary : "";
}

static void list_modules(GString *text, LttvLoader *loader, const char *indent)
{
	g_auto(GStrv) names = lttv_loader_list(loader);
	for (char **name = names; *name; name++) {
		g_autoptr(GError) error = NULL;
		const LttvLoaded *module = lttv_loader_load(loader, *name, &error);
		g_string_append_printf(text, "%s%-12s %s\n", indent, *name,
				       module ? summary_of(module) : error->message);
	}
}

static void write_help(GString *text, const LttvCommand *command)
{
	g_string_append(text, "Usage: lttv [-m MODULE]... [OPTION]... [-t] TRACE...\n"
			      "Analyses LTT, CTF, trace.dat, perf.data, Perfetto, JSON and text traces.\n\n");
	describe_options(text, command, lttv_run_options);
	describe_options(text, command, lttv_command_options);
	for (guint i = 0; i < command->run->plan->loader->modules->len; i++) {
		const LttvLoaded *module = command->run->plan->loader->modules->pdata[i];
		if (!module->descriptor.options && !(module->is_named && command->given.modules))
			continue;
		g_string_append_printf(text, "\nModule %s: %s\n", module->descriptor.name,
				       summary_of(module));
		describe_options(text, command, module->descriptor.options);
	}
	if (!command->given.modules) {
		g_string_append(text, "\nModules (lttv -m NAME -h shows the options of one):\n");
		list_modules(text, command->run->plan->loader, "  ");
	}
	g_string_append(text, "\nExit status: 0 success, 1 failure, 2 usage error, 3 damaged input, 4 a "
			      "--fail-if rule is met.\n");
}

bool lttv_answer_questions(const LttvCommand *command, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	if (command->given.help)
		write_help(text, command);
	else if (command->given.version)
		g_string_append(text, PACKAGE_STRING "\n");
	else if (command->given.list_modules)
		list_modules(text, command->run->plan->loader, "");
	return text->len == 0 || lttv_fail(error, LTTV_ERROR_DONE, "%s", text->str);
}

static bool has_option(const LttvLoaded *module, const char *name, bool is_letter)
{
	for (const LttvOption *option = module->descriptor.options; option && option->name; option++)
		if (is_letter ? option->letter == name[0] && !name[1] : strcmp(option->name, name) == 0)
			return true;
	return false;
}

/* Only installed modules are asked: loading a file runs its code, and a directory of -L may hold any library.
 */
static char *find_owner(const char *name, bool is_letter)
{
	g_autoptr(LttvLoader) loader = lttv_loader_new();
	g_ptr_array_remove_range(loader->directories, 0, loader->directories->len - 1);
	g_auto(GStrv) modules = lttv_loader_list(loader);
	for (char **module = modules; *module; module++) {
		const LttvLoaded *loaded = lttv_loader_load(loader, *module, NULL);
		if (loaded && has_option(loaded, name, is_letter))
			return g_strdup(*module);
	}
	return NULL;
}

bool lttv_fail_on_option(const LttvCommand *command, const char *typed, GError **error)
{
	size_t dashes = strspn(typed, "-");
	g_autofree char *name = g_strndup(typed + dashes, strcspn(typed + dashes, "="));
	g_autofree char *owner = find_owner(name, dashes == 1);
	if (owner)
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "%s is an option of a module that is not loaded: add -m %s", typed, owner);
	g_autofree char *hint = strlen(name) > 1 ? lttv_options_suggest(command->run->plan->options, name)
						 : g_strdup("; lttv -h lists the options");
	return lttv_fail(error, LTTV_ERROR_USAGE, "unknown option %s%s", typed, hint);
}
