/* A run that outlives its last event, so that Python can read the tables of `sql` and fill its own. */
#ifndef PYTHON_JOB_H
#define PYTHON_JOB_H

#include <lttv/run.h>
#include <lttv/sql.h>

typedef struct {
	LttvMessageLevel level;
	char *text;
} Message;

/** It is reference-counted, and any thread may drop the last reference. */
typedef struct {
	LttvRun *run;
	GArray *messages;   // of Message
	GPtrArray *queries; // what `sql` is to keep; NULL stands for every table
	GArray *specs;	    // of LttvTableSpec
	GPtrArray *tables;  // one for each spec, once the run has started
	LttvSql *sql;	    // NULL without queries
	GPtrArray *memory;  // that the specs and queries point to
} Job;

Job *job_new(void);
Job *job_ref(Job *job);
void job_unref(Job *job);

/** Returns: @memory, which may be NULL and is freed with @job. */
void *job_own(Job *job, void *memory);

bool job_complete(Job *job, GError **error);

#endif
