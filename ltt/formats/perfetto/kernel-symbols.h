/* The names of kernel functions. The tracer replaces an address in an ftrace event by an index, and interns
 * its name in the event's sequence. The indexes restart whenever the sequence is cleared. */
#ifndef PERFETTO_KERNEL_SYMBOLS_H
#define PERFETTO_KERNEL_SYMBOLS_H

#include "packet.h"

#include <ltt/reader/format.h>

typedef struct PerfettoKernelSymbols PerfettoKernelSymbols;

/** Returns: (transfer none): the trace owns it. */
PerfettoKernelSymbols *perfetto_kernel_symbols_new(LttTrace *trace);

/** Learns from the packet of a bundle. @order rises through the file. Fails past the limit. */
bool perfetto_kernel_symbols_add(PerfettoKernelSymbols *symbols, const PerfettoPacket *packet,
				 uint64_t order);

/** After the last packet. */
void perfetto_kernel_symbols_sort(PerfettoKernelSymbols *symbols);

/** Adds the field "symbol" to the events of @out from @first on, which come from the packet at @order. */
void perfetto_kernel_symbols_name(const PerfettoKernelSymbols *symbols, uint32_t sequence, uint64_t order,
				  LttBatch *out, uint32_t first);

#endif
