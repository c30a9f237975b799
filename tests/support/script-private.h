/* The part of a script that writes events, apart from the one that follows threads and CPUs. */
#ifndef TESTS_SCRIPT_PRIVATE_H
#define TESTS_SCRIPT_PRIVATE_H

#include <tests/support/sink.h>
#include <tests/support/spellings.h>

typedef struct {
	int pid;
	const char *name; // interned
	int syscall;	  // the last one entered
} Thread;

typedef struct {
	int tid;
	int irq; // the last one entered
	bool in_irq, in_softirq, in_timer;
} Cpu;

struct Script {
	WriterOptions options;
	Writer *writer; // of LTT
	Sink *sink;	// of the other formats
	WriterTotals totals;
	const Spelling *spellings[FACT_COUNT];
	GHashTable *bindings; // by Spelling
	GHashTable *own;      // the spellings of script_event(), by name
	GPtrArray *types;     // of SinkType
	GPtrArray *omitted;   // globs
	ScriptFilter filter;
	void *filter_data;

	GArray *cpus;
	GHashTable *threads, *irq_names;
	GStringChunk *names; // of both
};

Cpu *script_cpu(Script *script, int cpu);

/** @about is the thread that is switched in, woken or forked, else 0. @spelling may be NULL. */
int64_t script_write_event(Script *script, uint64_t time, int cpu, int about, const Spelling *spelling,
			   const WriterValue *arguments);

#endif
