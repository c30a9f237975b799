#include "config.h"

#include <dlfcn.h>
#include <lttv/output/target.h>
#include <lttv/run/loader.h>
#include <lttv/run/messenger.h>

#define PREFIX "lib"
#define SUFFIX ".so"

/* The modules that a build may lack, so that asking for one can say why. */
static const char *const unavailable[][2] = {
#ifndef HAVE_SQLITE
	{ "sql", "SQLite" },
#endif
	{ NULL, NULL },
};

static void loaded_free(LttvLoaded *module)
{
	if (module->library)
		g_module_close(module->library);
	g_free(module);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvLoaded, loaded_free)

/* Beside this library, so that an installed tree can be moved and a build tree needs no setting. */
static char *installed_directory(void)
{
	Dl_info self = { .dli_fname = "" };
	dladdr(unavailable, &self);
	g_autofree char *directory = g_path_get_dirname(self.dli_fname);
	return g_build_filename(directory, "lttv-modules", NULL);
}

LttvLoader *lttv_loader_new(void)
{
	LttvLoader *loader = g_new(LttvLoader, 1);
	loader->directories = g_ptr_array_new_with_free_func(g_free);
	loader->modules = g_ptr_array_new_with_free_func((GDestroyNotify)loaded_free);
	const char *path = g_getenv("LTTV_MODULE_PATH");
	g_auto(GStrv) directories = g_strsplit(path ? path : "", G_SEARCHPATH_SEPARATOR_S, -1);
	for (char **directory = directories; *directory; directory++)
		if (**directory) // an empty entry does not mean the current directory
			g_ptr_array_add(loader->directories, g_strdup(*directory));
	g_ptr_array_add(loader->directories, installed_directory());
	return loader;
}

void lttv_loader_free(LttvLoader *loader)
{
	g_ptr_array_unref(loader->modules);
	g_ptr_array_unref(loader->directories);
	g_free(loader);
}

void lttv_loader_add_directory(LttvLoader *loader, const char *directory)
{
	g_ptr_array_insert(loader->directories, 0, g_strdup(*directory ? directory : "."));
}

LttvLoaded *lttv_loader_find(const LttvLoader *loader, const char *name)
{
	for (guint i = 0; i < loader->modules->len; i++) {
		LttvLoaded *module = loader->modules->pdata[i];
		if (strcmp(module->descriptor.name, name) == 0)
			return module;
	}
	return NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv lttv_loader_list(const LttvLoader *loader)
{
	GPtrArray *names = g_ptr_array_new();
	for (guint i = 0; i < loader->directories->len; i++) {
		g_autoptr(GDir) directory = g_dir_open(loader->directories->pdata[i], 0, NULL);
		for (const char *file; directory && (file = g_dir_read_name(directory));) {
			if (!g_str_has_prefix(file, PREFIX) || !g_str_has_suffix(file, SUFFIX))
				continue;
			g_autofree char *name =
				g_strndup(file + strlen(PREFIX), strlen(file) - strlen(PREFIX SUFFIX));
			if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
				g_ptr_array_add(names, g_steal_pointer(&name));
		}
	}
	g_ptr_array_sort(names, compare_names);
	g_ptr_array_add(names, NULL);
	return (GStrv)g_ptr_array_free(names, false);
}

static char *join(const GPtrArray *texts, const char *separator)
{
	GString *all = g_string_new(NULL);
	for (guint i = 0; i < texts->len; i++)
		g_string_append_printf(all, "%s%s", i > 0 ? separator : "", (const char *)texts->pdata[i]);
	return g_string_free(all, false);
}

static bool fail_to_find(const LttvLoader *loader, const char *name, GError **error)
{
	for (size_t i = 0; unavailable[i][0]; i++)
		if (strcmp(name, unavailable[i][0]) == 0)
			return lttv_fail(error, LTTV_ERROR_FAILED,
					 "module %s is not available: lttv was built without %s", name,
					 unavailable[i][1]);
	if (strchr(name, '/') || g_str_has_suffix(name, SUFFIX))
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "no module %s: for DIR/libNAME.so, use -L DIR -m NAME", name);
	g_auto(GStrv) names = lttv_loader_list(loader);
	g_autofree char *hint = lttv_suggest(name, "", (const char *const *)names);
	g_autofree char *directories = join(loader->directories, ", ");
	return lttv_fail(error, LTTV_ERROR_USAGE, "no module %s: " PREFIX "%s" SUFFIX " is not in %s%s", name,
			 name, directories, hint);
}

static char *file_in(const char *directory, const char *name)
{
	return g_strdup_printf("%s/" PREFIX "%s" SUFFIX, directory, name);
}

static char *find_file(const LttvLoader *loader, const char *name)
{
	for (guint i = 0; i < loader->directories->len && !strchr(name, '/'); i++) {
		g_autofree char *path = file_in(loader->directories->pdata[i], name);
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* A third-party module may have the name of one of ours, and come first on the path. */
static const LttvBuiltin *identify(const LttvLoader *loader, const char *path, const char *name)
{
	g_autofree char *installed = file_in(loader->directories->pdata[loader->directories->len - 1], name);
	return lttv_path_replaces(path, installed) && strcmp(name, LTTV_CORE) != 0 ? lttv_builtin_find(name)
										   : NULL;
}

static bool check_options(const LttvModule *module, GError **error)
{
	static const size_t sizes[] = {
		[LTTV_OPTION_FLAG] = sizeof(bool),
		[LTTV_OPTION_INT] = sizeof(int64_t),
		[LTTV_OPTION_TEXT] = sizeof(char *),
		[LTTV_OPTION_LIST] = sizeof(char **),
	};
	for (const LttvOption *option = module->options; option && option->name; option++) {
		if ((size_t)option->kind >= G_N_ELEMENTS(sizes))
			return lttv_fail(error, LTTV_ERROR_FAILED,
					 "module %s: option --%s has an unknown kind", module->name,
					 option->name);
		if (option->offset > module->state_size ||
		    sizes[option->kind] > module->state_size - option->offset)
			return lttv_fail(error, LTTV_ERROR_FAILED,
					 "module %s: option --%s lies outside its state_size of %zu bytes",
					 module->name, option->name, module->state_size);
	}
	return true;
}

/* @name is for messages: the descriptor's own cannot be trusted before its version is. */
static bool copy_descriptor(LttvModule *copy, const LttvModule *descriptor, const char *name, GError **error)
{
	if (descriptor->abi_version != LTTV_ABI_VERSION)
		return lttv_fail(error, LTTV_ERROR_FAILED,
				 "module %s was built for ABI version %u, and this lttv has %d", name,
				 descriptor->abi_version, LTTV_ABI_VERSION);
	if (descriptor->size > sizeof *descriptor)
		return lttv_fail(error, LTTV_ERROR_FAILED,
				 "module %s was built for a later lttv than " PACKAGE_VERSION, name);
	memcpy(copy, descriptor, descriptor->size);
	if (g_strcmp0(copy->name, name) != 0)
		return lttv_fail(error, LTTV_ERROR_FAILED, "the descriptor of module %s has the name '%s'",
				 name, copy->name ? copy->name : "");
	if ((unsigned)copy->writes > LTTV_WRITES_NOTHING)
		return lttv_fail(error, LTTV_ERROR_FAILED, "module %s: `writes` has an unknown value", name);
	return check_options(copy, error);
}

static bool open_library(LttvLoaded *module, const char *path, const char *name, GError **error)
{
	// Binding every symbol now turns a missing one into a message here, and not a crash later.
	module->library = g_module_open(path, G_MODULE_BIND_LOCAL);
	if (!module->library)
		return lttv_fail(error, LTTV_ERROR_FAILED, "cannot load module %s: %s", name,
				 g_module_error());
	const LttvModule *descriptor = NULL;
	if (!g_module_symbol(module->library, "lttv_module", (void **)&descriptor) || !descriptor)
		return lttv_fail(
			error, LTTV_ERROR_FAILED,
			"%s is not a module: it lacks the symbol lttv_module, which LTTV_MODULE() defines",
			path);
	if (copy_descriptor(&module->descriptor, descriptor, name, error))
		return true;
	g_prefix_error(error, "%s: ", path);
	return false;
}

static LttvLoaded *load(LttvLoader *loader, const char *name, GPtrArray *chain, GError **error);

/* Takes @module, and adds it after the modules that it needs. @chain holds those that wait for it. */
static LttvLoaded *add_with_needs(LttvLoader *loader, LttvLoaded *module, GPtrArray *chain, GError **error)
{
	g_ptr_array_add(chain, (char *)module->descriptor.name);
	for (const char *const *need = module->descriptor.needs; need && *need; need++) {
		if (!load(loader, *need, chain, error)) {
			loaded_free(module);
			return NULL;
		}
	}
	g_ptr_array_set_size(chain, (int)chain->len - 1);
	g_ptr_array_add(loader->modules, module);
	return module;
}

static LttvLoaded *load(LttvLoader *loader, const char *name, GPtrArray *chain, GError **error)
{
	LttvLoaded *known = lttv_loader_find(loader, name);
	if (known)
		return known;
	if (g_ptr_array_find_with_equal_func(chain, name, g_str_equal, NULL)) {
		g_autofree char *cycle = join(chain, " -> ");
		g_set_error(error, LTTV_ERROR, LTTV_ERROR_FAILED,
			    "modules need each other in a cycle: %s -> %s", cycle, name);
		return NULL;
	}
	g_autofree char *path = find_file(loader, name);
	g_autoptr(LttvLoaded) module = g_new0(LttvLoaded, 1);
	if (path ? !open_library(module, path, name, error) : !fail_to_find(loader, name, error)) {
		if (chain->len > 0)
			g_prefix_error(error, "module %s needs %s: ", (char *)chain->pdata[chain->len - 1],
				       name);
		return NULL;
	}
	module->builtin = identify(loader, path, name);
	return add_with_needs(loader, g_steal_pointer(&module), chain, error);
}

LttvLoaded *lttv_loader_load(LttvLoader *loader, const char *name, GError **error)
{
	g_autoptr(GPtrArray) chain = g_ptr_array_new();
	return load(loader, name, chain, error);
}

static bool check_name(const LttvLoader *loader, const char *name, GError **error)
{
	if (!name || !*name)
		return lttv_fail(error, LTTV_ERROR_FAILED, "a module descriptor has no name");
	return !lttv_loader_find(loader, name) ||
	       lttv_fail(error, LTTV_ERROR_FAILED, "module %s is already loaded", name);
}

LttvLoaded *lttv_loader_add(LttvLoader *loader, const LttvModule *descriptor, void *data, GError **error)
{
	g_autoptr(LttvLoaded) module = g_new0(LttvLoaded, 1);
	module->data = data;
	if (!check_name(loader, descriptor->name, error) ||
	    !copy_descriptor(&module->descriptor, descriptor, descriptor->name, error))
		return NULL;
	g_autoptr(GPtrArray) chain = g_ptr_array_new();
	return add_with_needs(loader, g_steal_pointer(&module), chain, error);
}
