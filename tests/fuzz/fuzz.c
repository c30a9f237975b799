/* libFuzzer's way into the target that LTTV_FUZZ_TARGET names. It passes no state, hence the statics. */
#include "config.h"

#include <stdint.h>
#include <tests/fuzz/targets.h>
#include <tests/support/cli.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static TempDir *directory;
	static const Target *target;
	if (!target) {
		directory = temp_dir_new();
		target = target_open(g_getenv("LTTV_FUZZ_TARGET"), directory);
		g_assert_nonnull(target);
	}
	target->run(directory, (const char *)bytes, size);
	return 0;
}
