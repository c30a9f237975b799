/* What a test can be about. */
#ifndef FILTER_SUBJECT_H
#define FILTER_SUBJECT_H

#include <stdbool.h>

typedef enum {
	SUBJECT_NAME,
	SUBJECT_FACILITY,
	SUBJECT_TIME,
	SUBJECT_TSC,
	SUBJECT_CPU,
	SUBJECT_TID,
	SUBJECT_PID,
	SUBJECT_COMM,
	SUBJECT_TARGET_PID,
	SUBJECT_FIELD,
	SUBJECT_CONTEXT,
	SUBJECT_TRACE,
	SUBJECT_TRACEFILE,
	SUBJECT_STATE_PID,
	SUBJECT_STATE_TGID,
	SUBJECT_STATE_PPID,
	SUBJECT_STATE_CPU,
	SUBJECT_PROCESS_NAME,
	SUBJECT_BRAND,
	SUBJECT_MODE,
	SUBJECT_SUBMODE,
	SUBJECT_STATUS,
	SUBJECT_CREATION_TIME,
	SUBJECT_INSERTION_TIME,
	N_SUBJECTS,
} Subject;

typedef enum {
	DOMAIN_TEXT,
	DOMAIN_INTEGER,
	DOMAIN_TIME,
	DOMAIN_ANY, // a field of the event, whose name follows the subject's
} Domain;

typedef struct {
	const char *name;
	Domain domain;
	enum { FROM_EVENT, FROM_TYPE, FROM_STATE } from; // FROM_TYPE: the test differs from type to type
	const char *help;
} SubjectInfo;

extern const SubjectInfo subjects[N_SUBJECTS];

/** Returns: the answer to --list. */
char *describe_language(void);

#endif
