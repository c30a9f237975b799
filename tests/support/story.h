/* One story in every format: on each of two CPUs, threads take turns, and in each turn one leaves a mark. */
#ifndef TESTS_STORY_H
#define TESTS_STORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { STORY_TURNS = 120, STORY_MARK_SIZE = 8 };

typedef struct Story Story;

struct Story {
	const char *name;
	void (*write)(const Story *story, const char *directory, const char *comm);
	const char *variant;
	size_t block;	      // marks lie in blocks of this size; 1: a mark ends its record; 0: it is hidden
	bool names_come_last; // the file describes its events after them
};

extern const Story stories[];
extern const int n_stories;

/** Writes the trace @directory/t, in which thread 7 is called @comm, of up to 15 bytes. */
void story_write(const Story *story, const char *directory, const char *comm);

/** Returns: (transfer full): the bytes that only the mark of that @turn has. */
char *story_mark(int turn);
uint64_t story_mark_time(int turn);

#endif
