/*
 * A short script as a string, so that it fits in a row of a test: "100 0 run 7; 200 0 sleep 0".
 *
 * Each step is TIME CPU VERB and its arguments. The verbs that switch name the next thread, and say how the
 * previous one leaves:
 *
 *	run TID, preempt TID	runnable		wake TID CPU, wake-new TID CPU
 *	sleep TID, block TID	in state S or D		migrate TID FROM TO, fork TID, exec PATH, lose
 *	die TID			dead			call NUMBER, return, mark TEXT
 *	hidden TID		runnable, unrecorded	irq NUMBER, irq-exit, timer, timer-exit
 *							softirq NUMBER, softirq-exit NUMBER
 */
#ifndef TESTS_PLOT_H
#define TESTS_PLOT_H

/** Writes the trace "t" in @directory. Returns: (transfer full): its path. */
char *plot_write(const char *directory, const char *format, const char *plot);

#endif
