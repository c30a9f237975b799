#include "config.h"

#include <ltt/sample.h>
#include <ltt/types/type.h>

bool ltt_event_sample(const LttEvent *event, LttSampleData *data)
{
	const LttDecoder *decoder = event->type->decoder;
	if (decoder && decoder->sample)
		return decoder->sample(event, data);
	*data = (LttSampleData){ 0 };
	return false;
}
