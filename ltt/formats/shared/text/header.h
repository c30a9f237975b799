/* The columns that come before an event's own text. */
#ifndef LTT_TEXT_HEADER_H
#define LTT_TEXT_HEADER_H

#include "span.h"

typedef enum {
	TEXT_FTRACE, // COMM-TID (TGID) [CPU] FLAGS SECONDS: ..., as tracefs, atrace and trace-cmd write it
	TEXT_GRAPH,  // SECONDS | CPU) COMM-TID | DURATION | ..., from the function_graph tracer
	TEXT_PERF,   // COMM PID/TID [CPU] SECONDS: PERIOD EVENT: ...
	N_TEXT_STYLES,
} TextStyle;

/** What a line does not have is LTT_NO_TIME, LTT_UNKNOWN or empty. */
typedef struct {
	int64_t time;
	int32_t cpu, tid, pid;
	int32_t flags; // as common_flags
	TextSpan comm;
	bool is_count;	 // the time is a reading of a clock that does not count ns
	uint64_t period; // 1 if absent
	TextSpan rest;
} TextHeader;

bool text_parse_header(TextStyle style, TextSpan line, TextHeader *header);

/** Takes COMM-TID, which must be all of @task. */
bool text_parse_task(TextSpan task, TextHeader *header);

/** CPU:N [LOST M EVENTS] and trace-cmd's forms of it. @count is 0 if unknown. */
bool text_parse_loss(TextSpan line, int32_t *cpu, uint64_t *count);

typedef struct {
	uint64_t address; // 0 if the line has none
	TextSpan symbol, dso;
} TextFrame;

/** A line of a call chain of perf, or of a stack of ftrace. */
bool text_parse_frame(TextStyle style, TextSpan line, TextFrame *frame);

#endif
