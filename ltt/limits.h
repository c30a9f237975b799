/* Every bound on what a trace may ask of us. All lie well above real traces, and any release may change them:
 * a module must not size an array by one. */
#ifndef LTT_LIMITS_H
#define LTT_LIMITS_H

#define LTT_MAX_CPUS 8192
#define LTT_MAX_STREAMS 65536		// of all traces together
#define LTT_MAX_EVENT_TYPES 65536	// of one trace
#define LTT_MAX_FIELDS (1 << 20)	// described by one trace
#define LTT_MAX_NESTING 64		// of fields in fields
#define LTT_MAX_VALUES (1 << 21)	// decoded from one event
#define LTT_MAX_RECORD (64 << 20)	// bytes of one event or other record
#define LTT_MAX_METADATA (64 << 20)	// bytes of one description of events
#define LTT_MAX_INFLATED (256 << 20)	// bytes that one compressed piece may give
#define LTT_MAX_FOLDER_DEPTH 16		// searched below a trace's directory
#define LTT_MAX_BLOCK_SEARCH (64 << 20) // bytes searched for an LTT tracefile's first sound block
#define LTT_MAX_SKIPPED_KINDS 256	// of record in one trace; the rest count as "other"
#define LTT_MAX_THREADS (1 << 22)	// alive at once in one trace
#define LTT_MAX_SUBMODES 4096		// of one mode with numbers from 1024 up; the rest count as "other"
#define LTT_MAX_CALL_DEPTH 4096		// of user functions that are remembered
#define LTT_MAX_FILTER_SIZE (1 << 20)	// bytes of a filter's file
#define LTT_MAX_FILTER_DEPTH 256	// of brackets and negations in a filter

#define LTT_MAX_CTF_ALIGNMENT (1 << 20)	   // bits
#define LTT_MAX_CTF_PACKET_HEAD (64 << 10) // bytes of a packet's header and context
#define LTT_MAX_CTF_SLOTS 511		   // header fields, lengths and selectors that one event depends on
#define LTT_MAX_CTF_EMPTY_ELEMENTS 1024	   // of an array, that take no space

#define LTT_MAX_PERF_IDS (1 << 22)	   // by which the records of one perf.data name their event
#define LTT_MAX_PERF_OVERLAP (40 << 20)	   // bytes of buffers for its runs that overlap in time
#define LTT_MAX_PERF_BUILDS 64		   // build ids of one path
#define LTT_MAX_INLINE_DEPTH 256	   // of functions that are inlined into each other
#define LTT_MAX_DEFERRED_STACKS (16 << 20) // bytes of samples that wait for their user stack

/* The kernel's ring buffer. */
#define LTT_MAX_KERNEL_PAGES (16 << 20) // bytes of one page, or of one compressed chunk of pages
#define LTT_MAX_KERNEL_CHUNKS (1 << 30) // bytes of one such chunk of every CPU together
#define LTT_MAX_KERNEL_LINES 4096	// of one format
#define LTT_MAX_PRINTK (64 << 10)	// bytes of text from one trace_printk or print rule
#define LTT_MAX_RULE (256 << 10)	// bytes of one print rule
#define LTT_MAX_RULE_DEPTH 256		// of expressions in it

/* Perfetto. */
#define LTT_MAX_INFLATION 1024		 // times its size, that all the compressed packets of a file may give
#define LTT_MAX_PERFETTO_OPEN (1 << 30)	 // bytes of decoded bundles that overlap in time
#define LTT_MAX_PERFETTO_RUNS 16384	 // of sorted events in them
#define LTT_MAX_PERFETTO_FIELDS 256	 // of an event that the trace describes
#define LTT_MAX_PERFETTO_SEQUENCES 65536 // whose state is kept
#define LTT_MAX_PERFETTO_FRAMES 1024	 // of a sampled stack
#define LTT_MAX_PERFETTO_FRAME_BYTES (256 << 20) // of the distinct frames in all stacks
#define LTT_MAX_PERFETTO_OPEN_FRAMES 65536	 // of the frame timeline, whose end has not been read
#define LTT_MAX_PERFETTO_SYMBOLS (1 << 20)	 // times that a kernel symbol is interned
#define LTT_MAX_PERFETTO_TRACKS (1 << 22)
#define LTT_MAX_PERFETTO_READINGS (1 << 20) // of clocks, in all snapshots

/* Text, JSON and archives. */
#define LTT_MAX_TEXT_LINE (1 << 20)	  // bytes of one line, and of one event with its stack
#define LTT_MAX_JSON_DEPTH 256		  // of values in values
#define LTT_MAX_JSON_ARGS 4096		  // members of the args of one event
#define LTT_MAX_SORTED_RUNS 32768	  // of a sorted text or JSON file, that overlap in time
#define LTT_MAX_ARCHIVE_ENTRIES (1 << 17) // of one input, with those of the archives in it
#define LTT_MAX_ARCHIVE_DEPTH 4		  // of archives and compressed files in each other
#define LTT_MAX_UNPACK_RATIO 500	  // times its size that a large one unpacks to

/* Tables. */
#define LTTV_MAX_TABLES 1024	       // in one file of saved results
#define LTTV_MAX_COLUMNS 4096	       // of one table
#define LTTV_MAX_WINDOWS 65536	       // of one trace in a file of saved results
#define LTTV_MAX_SAVED_LINE (64 << 20) // bytes of one line of such a file

#define LTT_MAX_OPEN_REGIONS (32 << 20) // bytes of the slices that programs have begun and not ended

#define LTTV_MAX_PATH_MEMORY (16 << 20) // bytes of intervals that criticalPath keeps before it uses a file

/* The modules io, locks and spans. */
#define LTTV_MAX_OPEN_PAIRS 65536      // event pairs or disk requests that have begun and not ended
#define LTTV_MAX_GROUPS 65536	       // rows of one table, by name, path or address
#define LTTV_MAX_NAMES (16 << 20)      // bytes of the distinct names or paths that one module keeps
#define LTTV_MAX_DESCRIPTORS (1 << 20) // entries in the file descriptor tables of all live processes

#endif
