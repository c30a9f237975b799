/* Writes numpy's .npz: a zip archive of one-dimensional .npy arrays, not compressed, and without seeking. */
#ifndef MATRIX_NPZ_H
#define MATRIX_NPZ_H

#include <lttv/output.h>

typedef struct Npz Npz;

Npz *npz_new(LttvOutput *out);

/** Ends the array before, and begins one of @length elements. Their numpy type is @kind and @size: 'i' and 4.
 */
void npz_add_array(Npz *npz, const char *name, char kind, size_t size, uint64_t length);

/** Adds elements, in the host's byte order. */
void npz_write(Npz *npz, const void *bytes, size_t size);

/** Adds an element to an array of the kind 'U' and the size @width. Invalid UTF-8 becomes U+FFFD. */
void npz_write_text(Npz *npz, const char *text, size_t length, size_t width);

/** Ends the archive, and frees @npz. */
void npz_close(Npz *npz);

#endif
