/* Filling the slots that types.h describes. Each function returns the slot after the one that it fills. */
#ifndef PERFETTO_SLOTS_H
#define PERFETTO_SLOTS_H

#include "types.h"

static inline uint8_t *slot_put_number(uint8_t *slot, size_t size, uint64_t number)
{
	if (size == sizeof number)
		memcpy(slot, &number, sizeof number);
	else
		memcpy(slot, &(uint32_t){ (uint32_t)number }, sizeof(uint32_t));
	return slot + size;
}

/** Loads a whole slot's worth of @text. */
static inline uint8_t *slot_put_short_text(uint8_t *slot, const uint8_t *text, size_t length)
{
	static const uint64_t ones_then_zeros[] = { UINT64_MAX, UINT64_MAX, 0, 0 };
	uint8_t __attribute__((vector_size(LTT_SHORT_TEXT))) bytes, mask;
	memcpy(&bytes, text, sizeof bytes);
	memcpy(&mask, (const uint8_t *)ones_then_zeros + LTT_SHORT_TEXT - length, sizeof mask);
	bytes &= mask;
	memcpy(slot, &bytes, sizeof bytes);
	return slot + sizeof bytes;
}

static inline uint8_t *slot_put_long_text(uint8_t *slot, size_t at, size_t length)
{
	PerfettoLongText text = { (uint32_t)at, (uint32_t)length, UINT64_MAX };
	memcpy(slot, &text, sizeof text);
	return slot + sizeof text;
}

#endif
