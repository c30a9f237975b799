/* The checksum by which a trace names one version of a facility: a CRC-32 of its names and types. */
#include "config.h"

#include <ltt/formats/ltt0/eventdefs.h>

#define CRC32_POLYNOMIAL UINT32_C(0xEDB88320)

static uint32_t feed(uint32_t sum, const char *text)
{
	for (; text && *text; text++) {
		sum ^= (uint8_t)*text;
		for (int bit = 0; bit < CHAR_BIT; bit++)
			sum = sum >> 1 ^ (sum & 1 ? CRC32_POLYNOMIAL : 0);
	}
	return sum;
}

static uint32_t feed_word(uint32_t sum, const Ltt0Node *type)
{
	const Ltt0Element *element = type->element;
	if (element->word)
		return feed(sum, element->word);
	if (element->tag == LTT0_FLOAT)
		return feed(sum, type->number == sizeof(float) ? "float" : "double");
	char word[32];
	if (element->tag == LTT0_ARRAY)
		g_snprintf(word, sizeof word, "array %" PRId64, type->number);
	else
		g_snprintf(word, sizeof word, "%sint%" PRId64 "_t", element->is_signed ? "" : "u",
			   type->number * CHAR_BIT);
	return feed(sum, word);
}

static uint32_t feed_children(uint32_t sum, const Ltt0Node *parent, bool with_formats)
{
	for (guint i = 0; i < parent->children->len; i++) {
		const Ltt0Node *node = ltt0_child(parent, i);
		if (node->element->tag < LTT0_TYPEREF)
			sum = feed(feed_word(sum, node), with_formats ? node->format : NULL);
		else
			sum = feed(sum, node->name);
		sum = feed_children(sum, node, with_formats);
	}
	return sum;
}

bool ltt0_has_checksum(const Ltt0Node *facility, uint32_t checksum)
{
	uint32_t of_name = ~feed(UINT32_MAX, facility->name);
	// Tracers from June 2007 on leave the formats out.
	return feed_children(of_name, facility, true) == checksum ||
	       feed_children(of_name, facility, false) == checksum;
}
