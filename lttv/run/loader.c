#include "config.h"

#include <dlfcn.h>
#include <lttv/run/loader.h>
#include <lttv/cli/console.h>

#define PREFIX "lib"
#define SUFFIX ".so"

/* The modules that a build may lack, so that asking for one can say why. */
static const char *const left_out[][2] = {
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
static char *installed_folder(void)
{
	Dl_info self = { .dli_fname = "" };
	dladdr(left_out, &self);
	g_autofree char *folder = g_path_get_dirname(self.dli_fname);
	return g_build_filename(folder, "lttv-modules", NULL);
}

LttvLoader *lttv_loader_new(void)
{
	LttvLoader *loader = g_new(LttvLoader, 1);
	loader->folders = g_ptr_array_new_with_free_func(g_free);
	loader->modules = g_ptr_array_new_with_free_func((GDestroyNotify)loaded_free);
	const char *path = g_getenv("LTTV_MODULE_PATH");
	g_auto(GStrv) folders = g_strsplit(path ? path : "", G_SEARCHPATH_SEPARATOR_S, -1);
	for (char **folder = folders; *folder; folder++)
		if (**folder) // an empty entry does not mean the current folder
			g_ptr_array_add(loader->folders, g_strdup(*folder));
	g_ptr_array_add(loader->folders, installed_folder());
	return loader;
}

void lttv_loader_free(LttvLoader *loader)
{
	g_ptr_array_unref(loader->modules);
	g_ptr_array_unref(loader->folders);
	g_free(loader);
}

void lttv_loader_add_folder(LttvLoader *loader, const char *folder)
{
	g_ptr_array_insert(loader->folders, 0, g_strdup(*folder ? folder : "."));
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
	for (guint i = 0; i < loader->folders->len; i++) {
		g_autoptr(GDir) folder = g_dir_open(loader->folders->pdata[i], 0, NULL);
		for (const char *file; folder && (file = g_dir_read_name(folder));) {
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
	for (size_t i = 0; left_out[i][0]; i++)
		if (strcmp(name, left_out[i][0]) == 0)
			return lttv_fail(error, LTTV_ERROR_FAILED,
					 "module %s was left out: lttv was built without %s", name,
					 left_out[i][1]);
	if (strchr(name, '/') || g_str_has_suffix(name, SUFFIX))
		return lttv_fail(error, LTTV_ERROR_USAGE,
				 "no module %s: for DIR/libNAME.so, say -L DIR -m NAME", name);
	g_auto(GStrv) names = lttv_loader_list(loader);
	g_autofree char *hint = lttv_suggest(name, "", (const char *const *)names);
	g_autofree char *folders = join(loader->folders, ", ");
	return lttv_fail(error, LTTV_ERROR_USAGE, "no module %s: " PREFIX "%s" SUFFIX " is not in %s%s", name,
			 name, folders, hint);
}

static char *find_file(const LttvLoader *loader, const char *name)
{
	for (guint i = 0; i < loader->folders->len && !strchr(name, '/'); i++) {
		g_autofree char *path =
			g_strdup_printf("%s/" PREFIX "%s" SUFFIX, (char *)loader->folders->pdata[i], name);
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&path);
	}
	return NULL;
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
			"%s is no module: it lacks the symbol lttv_module, which LTTV_MODULE() defines",
			path);
	if (descriptor->abi_version != LTTV_ABI_VERSION)
		return lttv_fail(error, LTTV_ERROR_FAILED,
				 "%s: module %s was built for ABI version %u, and this lttv has %d", path,
				 name, descriptor->abi_version, LTTV_ABI_VERSION);
	if (descriptor->size > sizeof *descriptor)
		return lttv_fail(error, LTTV_ERROR_FAILED,
				 "%s: module %s was built for a later lttv than " PACKAGE_VERSION, path,
				 name);
	memcpy(&module->descriptor, descriptor, descriptor->size);
	if (g_strcmp0(module->descriptor.name, name) != 0)
		return lttv_fail(error, LTTV_ERROR_FAILED, "%s holds the module %s, not %s", path,
				 module->descriptor.name ? module->descriptor.name : "of no name", name);
	return true;
}

/* @chain holds the modules that wait for this one. */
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
	g_ptr_array_add(chain, (char *)name);
	for (const char *const *need = module->descriptor.needs; need && *need; need++)
		if (!load(loader, *need, chain, error))
			return NULL;
	g_ptr_array_set_size(chain, (int)chain->len - 1);
	g_ptr_array_add(loader->modules, module);
	return g_steal_pointer(&module);
}

LttvLoaded *lttv_loader_load(LttvLoader *loader, const char *name, GError **error)
{
	g_autoptr(GPtrArray) chain = g_ptr_array_new();
	return load(loader, name, chain, error);
}
