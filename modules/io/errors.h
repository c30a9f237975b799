/* Failed system calls, by name and errno. */
#ifndef IO_ERRORS_H
#define IO_ERRORS_H

#include "run.h"

typedef struct {
	LttvTable *table;
	LttvAccumulator *rows;
	size_t n_rows;
	uint64_t n_overflowed;
} Errors;

static inline bool is_error(int64_t result)
{
	enum { MAX_ERRNO = 4095 };
	return result < 0 && result >= -MAX_ERRNO;
}

void errors_init(Errors *errors, LttvContext *context);
void errors_count(Errors *errors, const LttvFact *exit);
void errors_finish(Errors *errors);

#endif
