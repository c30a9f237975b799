#include "subject.h"
#include <glib.h>

const SubjectInfo subjects[N_SUBJECTS] = {
	[SUBJECT_NAME] = { "event.name", DOMAIN_TEXT, FROM_TYPE, "with or without its facility" },
	[SUBJECT_FACILITY] = { "event.facility", DOMAIN_TEXT, FROM_TYPE, "or channel, provider, system" },
	[SUBJECT_TIME] = { "event.time", DOMAIN_TIME, FROM_EVENT, "on the trace's clock" },
	[SUBJECT_TSC] = { "event.tsc", DOMAIN_INTEGER, FROM_TYPE, "the cycle counter of an LTT trace" },
	[SUBJECT_CPU] = { "event.cpu", DOMAIN_INTEGER, FROM_EVENT, "as --cpu" },
	[SUBJECT_TID] = { "event.tid", DOMAIN_INTEGER, FROM_STATE, "as --tid" },
	[SUBJECT_PID] = { "event.pid", DOMAIN_INTEGER, FROM_STATE, "as --pid: the process" },
	[SUBJECT_COMM] = { "event.comm", DOMAIN_TEXT, FROM_STATE, "as --comm" },
	[SUBJECT_TARGET_PID] = { "event.target_pid", DOMAIN_INTEGER, FROM_STATE,
				 "whom a fork, exit or dump is about; else state.pid" },
	[SUBJECT_FIELD] = { "event.field", DOMAIN_ANY, FROM_TYPE, "also event.field.FACILITY.EVENT.NAME" },
	[SUBJECT_CONTEXT] = { "event.context", DOMAIN_ANY, FROM_TYPE, "a field of the context alone" },
	[SUBJECT_TRACE] = { "trace.name", DOMAIN_TEXT, FROM_TYPE, "its absolute path, or as given" },
	[SUBJECT_TRACEFILE] = { "tracefile.name", DOMAIN_TEXT, FROM_EVENT, "cpu_2, or /cpu for every CPU's" },
	[SUBJECT_STATE_PID] = { "state.pid", DOMAIN_INTEGER, FROM_STATE,
				"the thread that runs after the event" },
	[SUBJECT_STATE_TGID] = { "state.tgid", DOMAIN_INTEGER, FROM_STATE, "its process, or 0" },
	[SUBJECT_STATE_PPID] = { "state.ppid", DOMAIN_INTEGER, FROM_STATE, "its parent, or 0" },
	[SUBJECT_STATE_CPU] = { "state.cpu", DOMAIN_INTEGER, FROM_STATE, "where it runs or last ran" },
	[SUBJECT_PROCESS_NAME] = { "state.process_name", DOMAIN_TEXT, FROM_STATE, "its name" },
	[SUBJECT_BRAND] = { "state.thread_brand", DOMAIN_TEXT, FROM_STATE, "what an LTT program calls it" },
	[SUBJECT_MODE] = { "state.execution_mode", DOMAIN_TEXT, FROM_STATE,
			   "USER_MODE SYSCALL TRAP IRQ SOFTIRQ MODE_UNKNOWN" },
	[SUBJECT_SUBMODE] = { "state.execution_submode", DOMAIN_TEXT, FROM_STATE,
			      "the system call, trap or IRQ; NONE, UNKNOWN" },
	[SUBJECT_STATUS] = { "state.process_status", DOMAIN_TEXT, FROM_STATE,
			     "RUN WAIT WAIT_CPU WAIT_FORK EXIT ZOMBIE DEAD UNNAMED" },
	[SUBJECT_CREATION_TIME] = { "state.creation_time", DOMAIN_TIME, FROM_STATE,
				    "when it was made, or 0" },
	[SUBJECT_INSERTION_TIME] = { "state.insertion_time", DOMAIN_TIME, FROM_STATE,
				     "when it was first seen" },
};

char *describe_language(void)
{
	static const char *const domains[] = { "text", "integer", "time", "any" };
	GString *text = g_string_new("A test is FIELD OPERATOR VALUE.\n\nFields\n");
	for (const SubjectInfo *subject = subjects; subject < subjects + N_SUBJECTS; subject++) {
		g_autofree char *name =
			g_strconcat(subject->name, subject->domain == DOMAIN_ANY ? ".NAME" : "", NULL);
		g_string_append_printf(text, "  %-24s %-8s %s\n", name, domains[subject->domain],
				       subject->help);
	}
	g_string_append(text,
			"\nOperators\n"
			"  =  ==  !=       equal or not; for text, the whole of it\n"
			"  <  <=  >  >=    numbers and times\n"
			"  ~  !~           text, against a pattern with * ? [a-z]\n"
			"\nValues\n"
			"  42  -1  0xff  1.5    numbers; a time is in seconds, or ends in ms, us or ns\n"
			"  bash  \"a & b\"        text, or the label of an enum\n"
			"\nJoining tests, from the tightest\n"
			"  ( )  [ ]  { }   group\n"
			"  !               not\n"
			"  &  &&           and\n"
			"  ^               exclusive or\n"
			"  |  ||           or\n"
			"\nExample\n"
			"  -e 'event.name=open & event.field.filename~\"/etc/*\" & state.pid>0'\n"
			"\n`lttv TRACE` lists the events of a trace, with their fields.");
	return g_string_free(text, false);
}
