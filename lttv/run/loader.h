/* Finding modules, loading them, and ordering them after what they need. */
#ifndef LTTV_LOADER_H
#define LTTV_LOADER_H

#include <gmodule.h>
#include <lttv/module.h>
#include <lttv/run/builtin.h>

typedef struct {
	LttvModule descriptor;	    // a copy, with zeros for the members that an older module lacks
	GModule *library;	    // NULL if the client passed the descriptor
	void *data;		    // that the client passed with it
	const LttvBuiltin *builtin; // NULL for a third-party module
	bool is_named;		    // by the user, not only needed by another module
} LttvLoaded;

typedef struct {
	GPtrArray *directories; // in the order of search; the installed one is last
	GPtrArray *modules;	// of LttvLoaded, each after those that it needs
} LttvLoader;

LttvLoader *lttv_loader_new(void);
void lttv_loader_free(LttvLoader *loader);

/** @directory is searched before all those known so far. */
void lttv_loader_add_directory(LttvLoader *loader, const char *directory);

/** Returns: (transfer none) (nullable): the module, loaded after all that it needs. */
LttvLoaded *lttv_loader_load(LttvLoader *loader, const char *name, GError **error);

/** Likewise, for a descriptor that is already in memory. */
LttvLoaded *lttv_loader_add(LttvLoader *loader, const LttvModule *descriptor, void *data, GError **error);

/** Returns: (transfer none) (nullable): the module, if it is loaded. */
LttvLoaded *lttv_loader_find(const LttvLoader *loader, const char *name);

/** Returns: (transfer full): the sorted names of the files that look like modules. */
GStrv lttv_loader_list(const LttvLoader *loader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvLoader, lttv_loader_free)

#endif
