/* The kernel's printf, with its extensions of %p, over arguments that come from a trace. */
#ifndef LTT_KERNEL_PRINTK_H
#define LTT_KERNEL_PRINTK_H

#include <ltt/formats/shared/ftrace/format.h>

/** A number, or the bytes that a pointer would point to. */
typedef struct {
	uint64_t number;
	const uint8_t *bytes; // NULL for a number
	size_t size;	      // of the bytes
	uint8_t element_size; // likewise, of each; 0 if they are the text that a %p is to show
	bool is_signed;
} LttPrintkValue;

typedef struct LttPrintk LttPrintk;
struct LttPrintk {
	const LttKernelEvents *kernel;
	const char *format; // what is left of it
	GString *text;
	/** Gives the argument of the conversion @letter, whose number has @size bytes. @format is just past
	 * it. */
	bool (*take)(LttPrintk *printk, char letter, unsigned size, LttPrintkValue *value);
};

/** Appends to the text. Fails at a conversion that is unknown or has no argument, and leaves the format
 * there. */
bool ltt_printk(LttPrintk *printk);

/** Appends the bytes in hexadecimal, with @separator between them. */
void ltt_printk_hex(GString *text, const uint8_t *bytes, size_t size, const char *separator);

#endif
