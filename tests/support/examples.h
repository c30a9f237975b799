/* Rows that each write a file named t, run a line of sh beside it, and check all that comes out. */
#ifndef TESTS_EXAMPLES_H
#define TESTS_EXAMPLES_H

typedef struct {
	const char *input;   // or NULL
	const char *command; // $S is the source tree
	const char *output;  // all of it, with each run of spaces as one, and none at the start of a line
	int status;
	const char *message; // a pattern for the only one, or NULL for none
} Example;

void check_example(const Example *example);

#endif
