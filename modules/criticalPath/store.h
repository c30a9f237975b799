/* The intervals of each thread and CPU, kept until the trace has ended. Past a budget they go to a file. */
#ifndef CRITICAL_PATH_STORE_H
#define CRITICAL_PATH_STORE_H

#include <lttv/module.h>

typedef enum {
	RECORD_RUN,
	RECORD_WAIT,
	RECORD_SLEEP,
	RECORD_FIRST_SLEEP, // all time before the wake-up at which the trace first shows the thread
	RECORD_UNBORN,	    // all time before a thread's creator wakes it
} RecordKind;

typedef struct {
	int64_t begin, end;
	/** A thread's id: the waker of a sleep, or who ran on a CPU. For a wait, the CPU. Else LTT_UNKNOWN.
	 */
	int32_t other;
	uint16_t syscall; // its index in the caller's list, plus 1; or 0
	uint8_t kind;	  // a RecordKind
	uint8_t waker_kind;
} Record;

/** The records of one thread or CPU, in time order and without overlap. Zeros are an empty one. */
typedef struct {
	Record *open; // the latest, which are in no block yet
	uint32_t n_open, open_capacity;
	int64_t end;			  // of the latest
	GArray *blocks;			  // of Block, or NULL
	uint32_t block_hint, record_hint; // where the last search ended
} Series;

typedef struct Store Store;

Store *store_new(LttvContext *context);
void store_free(Store *store);

void series_make_space(Store *store, Series *series);

static inline bool series_is_empty(const Series *series)
{
	return series->n_open == 0 && !series->blocks;
}

/** Appends the part of @record that lies after the others. */
static inline void series_append(Store *store, Series *series, Record record)
{
	if (LTT_LIKELY(!series_is_empty(series)))
		record.begin = MAX(record.begin, series->end);
	if (LTT_UNLIKELY(record.end <= record.begin))
		return;
	if (LTT_UNLIKELY(series->n_open == series->open_capacity))
		series_make_space(store, series);
	series->open[series->n_open++] = record;
	series->end = record.end;
}

/** Moves the latest records into the store. Do that before reading, and as soon as no more will come. */
void series_close(Store *store, Series *series);
void series_clear(Series *series);

/** Finds the first record that ends after @time. Returns: false if there is none, or the file failed. */
bool series_find(Store *store, Series *series, int64_t time, Record *record);

/** Fails if the file could not be written or read. */
bool store_check(Store *store, GError **error);

#endif
