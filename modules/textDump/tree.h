/* A tree of named counts and times, whose branches keep the order of their first use. */
#ifndef DUMP_TREE_H
#define DUMP_TREE_H

#include <lttv/output.h>

typedef struct Tree Tree;

Tree *tree_new(void);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

/** Returns: (transfer none): the branch @name, which is made if it is new. */
Tree *tree_branch(Tree *tree, const char *name);

/** These add to the value @name. */
void tree_add_count(Tree *tree, const char *name, uint64_t count);
void tree_add_time(Tree *tree, const char *name, uint64_t ns);

/** Where in a larger tree the printing is, so that this need never be in memory whole. */
typedef struct {
	LttvOutput *out;
	bool as_paths;
	GString *prefix; // of each line: the path so far, or spaces
} TreePrinter;

/** Begins the branch @name, or one without a line of its own. Returns what tree_printer_leave() takes. */
size_t tree_printer_enter(TreePrinter *printer, const char *name, bool has_line);
void tree_printer_leave(TreePrinter *printer, size_t mark);

/** Prints the branches and values of @tree. */
void tree_print(const Tree *tree, TreePrinter *printer);

#endif
