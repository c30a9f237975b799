/* Facilities: numbered lists of event types. A trace says which it has, and XML files what is in them. */
#ifndef LTT0_FACILITY_H
#define LTT0_FACILITY_H

#include <ltt/formats/ltt0/eventdefs.h>

#define LTT0_N_FACILITIES 256
#define LTT0_CORE 0

/** How the program that wrote a facility's events lays out C types. Sizes are in bytes. */
typedef struct {
	uint32_t int_size, long_size, pointer_size, size_t_size;
	uint32_t alignment; // the most that anything is aligned to; 0 if packed
} Ltt0Abi;

typedef struct {
	bool swap, swap_floats;
} Ltt0ByteOrder;

/** What the trace says of a facility. */
typedef struct {
	const char *name; // NULL if no facility has this id
	uint32_t checksum;
	Ltt0Abi abi;
	const char *path;	     // of its XML file
	const Ltt0Node *description; // NULL if that could not be read
} Ltt0Load;

/** All that a step needs to know of an event type. */
typedef struct {
	LttEventType *type;
	const LttField *payload; // the type's fields, less the one that a compact header holds
	uint32_t size;		 // of the payload, or LTT_VARIABLE
	uint32_t plain_size; // the same, if a header of that size needs no more thought; else LTT_VARIABLE
	bool is_full_heartbeat;
	bool has_compact_data;
} Ltt0Event;

typedef struct {
	const Ltt0Event *events;
	uint32_t n_events;
	bool is_skipped; // for want of a description, and the user has been warned
} Ltt0Facility;

bool ltt0_abi_is_valid(const Ltt0Abi *abi);

/** The description of the facility "core" in format 0.@minor, which is needed to find all others. */
const Ltt0Node *ltt0_core_description(LttTrace *trace, unsigned minor);

/** Reads the description of @load from the directory @eventdefs. Errors do not name the file: its path does.
 */
bool ltt0_load_describe(Ltt0Load *load, LttTrace *trace, const char *eventdefs, const char *arch,
			GError **error);

/** Makes the event types of @load, without adding them to the trace. Fails if a union has no fixed size. */
bool ltt0_facility_build(Ltt0Facility *facility, LttTrace *trace, const Ltt0Load *load, Ltt0ByteOrder order,
			 GError **error);

#endif
