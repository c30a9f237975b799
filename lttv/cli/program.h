#ifndef LTTV_PROGRAM_H
#define LTTV_PROGRAM_H

/** The whole program. Returns its exit status. */
__attribute__((visibility("default"))) int lttv_main(int argc, char **argv);

#endif
