/* Half of a cycle. */
#include <lttv/module.h>

LTTV_MODULE(hen, .needs = LTTV_NEEDS("egg"));
