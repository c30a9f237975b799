/* What a run is to do: its modules and options. Once checked it never changes, so sessions can share it. */
#ifndef LTTV_PLAN_H
#define LTTV_PLAN_H

#include <lttv/run/loader.h>
#include <lttv/run/moment.h>
#include <lttv/run/options.h>

/** The values of lttv_run_options. */
typedef struct {
	const char *const *traces, *const *outputs, *const *offsets;
	const char *begin, *end, *format, *clock, *arch;
	int64_t jobs;
	bool strict;
} LttvRunOptions;

typedef struct {
	LttvLoader *loader;
	LttvOptions *options;
	unsigned n_declared; // modules whose options are known

	// Set by lttv_plan_check().
	LttvRunOptions given;
	LttvMoment begin, end;
	LttvFormat format;
} LttvPlan;

extern const LttvOption *const lttv_run_options;

LttvPlan *lttv_plan_new(void);
void lttv_plan_free(LttvPlan *plan);

/** Declares the options of the modules that were loaded since the last call. */
void lttv_plan_declare_modules(LttvPlan *plan);

/** Parses and checks the run's own options. */
bool lttv_plan_check(LttvPlan *plan, GError **error);

/** Returns: (transfer none) (nullable): the file that -o assigns to @module; NULL for standard output. */
const char *lttv_plan_output(const LttvPlan *plan, const char *module);

/** Fails if writing @path would replace a trace or another input. */
bool lttv_plan_check_output(const LttvPlan *plan, const char *path, GError **error);

#endif
