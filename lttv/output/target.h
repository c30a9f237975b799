/* A place to write to. A regular file is written atomically, even if we are killed. */
#ifndef LTTV_TARGET_H
#define LTTV_TARGET_H

#include <lttv/output/buffer.h>

typedef struct {
	LttvBuffer buffer;
	char *name;	   // for messages
	char *destination; // the regular file that the output will become, with links resolved; else NULL
	bool is_linkable;  // the descriptor's file can be given a name, and need not be copied
} LttvTarget;

/** Opens @path, or standard output if it is NULL. */
LttvTarget *lttv_target_open(const char *path, GError **error);

/** Fails if a write has failed. A reader that has gone away gives an %LTTV_ERROR_DONE with no message. */
bool lttv_target_check(const LttvTarget *target, GError **error);

/** Writes the rest, and gives a file its name. No other thread may be running. */
bool lttv_target_commit(LttvTarget *target, GError **error);

/** A file that was not committed is gone. */
void lttv_target_free(LttvTarget *target);

/** Whether writing to @path would replace the file @input, or a file in the directory @input. */
bool lttv_path_replaces(const char *path, const char *input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LttvTarget, lttv_target_free)

bool lttv_path_is_standard_output(const char *path);

#endif
