#include "config.h"

#include "ahead.h"

#include <ltt/reader/trace.h>

enum {
	BLOCK_SIZE = 128 << 10,
	OVERLAP = 4 << 10, // for the end of the last line that begins in a block
	MOST_LINES = BLOCK_SIZE / 16,
	N_BLOCKS = 8,
};

typedef struct {
	LttTask task;
	const TextAhead *ahead;
	uint64_t offset;
	bool is_parsed;
	size_t n_lines;
	TextParsedLine lines[MOST_LINES];
	char bytes[BLOCK_SIZE + OVERLAP];
} Block;

struct TextAhead {
	LttPool *pool;
	const LttFile *file;
	TextStyle style;
	size_t current; // the block in use; those after it in the ring follow it in the file
	const TextParsedLine *next, *end; // its lines that are left; NULL before it is complete
	Block blocks[N_BLOCKS];
};

/* A block has the lines that follow its newlines. A failure to read is met again by the parser. */
static void parse_block(void *data)
{
	Block *block = data;
	size_t size = ltt_file_read_some(block->ahead->file, block->offset, block->bytes, sizeof block->bytes,
					 NULL);
	const char *bytes = block->bytes, *end = bytes + size, *newline = memchr(bytes, '\n', size);
	TextParsedLine *line = block->lines;
	for (; newline && newline < bytes + BLOCK_SIZE && line != block->lines + MOST_LINES; line++) {
		const char *start = newline + 1;
		if (!(newline = memchr(start, '\n', (size_t)(end - start))))
			break;
		line->offset = block->offset + (uint64_t)(start - bytes);
		line->next = line->offset + (uint64_t)(newline + 1 - start);
		line->text = span_without_returns((TextSpan){ start, newline });
		line->has_header = text_parse_header(block->ahead->style, line->text, &line->header);
	}
	block->n_lines = (size_t)(line - block->lines);
	block->is_parsed = true;
}

static void submit(TextAhead *ahead, Block *block, uint64_t offset)
{
	block->task = (LttTask){ .run = parse_block, .data = block };
	block->ahead = ahead;
	block->offset = offset;
	block->is_parsed = false;
	if (offset < ahead->file->size)
		ltt_task_submit(ahead->pool, &block->task);
}

TextAhead *text_ahead_new(LttTrace *trace, const LttFile *file, TextStyle style, uint64_t offset)
{
	TextAhead *ahead = g_malloc(sizeof *ahead);
	ahead->pool = trace->parts->set->pool;
	ahead->file = file;
	ahead->style = style;
	ahead->current = 0;
	ahead->next = ahead->end = NULL;
	for (size_t i = 0; i < N_BLOCKS; i++)
		submit(ahead, &ahead->blocks[i], offset + i * BLOCK_SIZE);
	return ahead;
}

void text_ahead_free(TextAhead *ahead)
{
	for (size_t i = 0; i < N_BLOCKS; i++)
		ltt_task_cancel(ahead->pool, &ahead->blocks[i].task);
	g_free(ahead);
}

/* The caller is a task itself. While it waited with ltt_task_wait(), it could run one that waits for it. */
static G_GNUC_NO_INLINE void move_to_block(TextAhead *ahead, uint64_t offset)
{
	Block *block = &ahead->blocks[ahead->current];
	for (; offset > block->offset + BLOCK_SIZE; block = &ahead->blocks[ahead->current]) {
		ltt_task_cancel(ahead->pool, &block->task);
		submit(ahead, block, block->offset + (uint64_t)N_BLOCKS * BLOCK_SIZE);
		ahead->current = (ahead->current + 1) % N_BLOCKS;
		ahead->next = NULL;
	}
	if (ahead->next)
		return;
	ltt_task_cancel(ahead->pool, &block->task);
	if (!block->is_parsed)
		parse_block(block);
	ahead->next = block->lines;
	ahead->end = block->lines + block->n_lines;
}

const TextParsedLine *text_ahead_find(TextAhead *ahead, uint64_t offset)
{
	if (LTT_UNLIKELY(ahead->next == ahead->end))
		move_to_block(ahead, offset);
	return ahead->next != ahead->end && ahead->next->offset == offset ? ahead->next++ : NULL;
}
