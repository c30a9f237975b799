#include "tree.h"

#include <lttv/accumulator.h>

enum {
	MAX_DEPTH = 12,	     // of sleeps; what lies below is listed by thread and state
	MAX_NODES = 1 << 17, // beyond that, time stays with the branch above
	SMALL_FRACTION = 50, // a branch is folded if it is less than this part of the whole
	LINES_PER_BRANCH = 6,
};

typedef enum {
	NODE_ROOT,
	NODE_WOKEN,   // its task is the waker
	NODE_CREATED, // its task is the creator
	NODE_STATE,   // of the thread of the node above
	NODE_ASLEEP,  // and nothing shows what woke it
	NODE_DEEPER,  // the state of a thread below MAX_DEPTH
	NODE_HAD_CPU, // its task, or idle without one
	NODE_CPU_UNSEEN,
} NodeKind;

typedef struct Node {
	NodeKind kind;
	State state;
	const char *syscall;
	const Task *task; // of the longest piece
	bool has_several_tasks;
	int64_t ns, begin, end;
	struct Node *first_child, *next_sibling;
} Node;

struct Tree {
	LttvAccumulator *nodes; // by parent, kind and state, system call, and the name of the thread
	size_t n_nodes;
	Node root;
	Node *stack[MAX_DEPTH + 1]; // NULL where there was no space for a node
	GString *label;
};

Tree *tree_new(LttvContext *context)
{
	Tree *tree = g_new0(Tree, 1);
	tree->nodes = lttv_accumulator_new(context, 4, sizeof(Node), NULL);
	tree->label = g_string_new(NULL);
	return tree;
}

void tree_free(Tree *tree)
{
	g_string_free(tree->label, true);
	g_free(tree);
}

void tree_begin(Tree *tree, const Task *task, int64_t begin, int64_t end)
{
	tree->root = (Node){ NODE_ROOT, .task = task, .ns = end - begin, .begin = begin, .end = end };
	tree->stack[0] = &tree->root;
}

/* Adds the time of @piece to the child of @parent that is like it. Threads of one name share a node. */
static Node *add_child(Tree *tree, Node *parent, Node piece)
{
	if (!parent)
		return NULL;
	const void *who = piece.task && piece.task->name ? (const void *)piece.task->name : piece.task;
	const uint64_t *key = LTTV_KEY((uintptr_t)parent, piece.kind * N_STATES + piece.state,
				       (uintptr_t)piece.syscall, (uintptr_t)who);
	Node *node = tree->n_nodes < MAX_NODES ? lttv_accumulator_get(tree->nodes, key)
					       : lttv_accumulator_find(tree->nodes, key);
	if (!node)
		return NULL;
	if (node->ns == 0) {
		*node = piece;
		node->next_sibling = parent->first_child;
		parent->first_child = node;
		tree->n_nodes++;
	}
	node->has_several_tasks |= node->task != piece.task;
	node->ns += piece.end - piece.begin;
	if (piece.end - piece.begin > node->end - node->begin) {
		node->task = piece.task;
		node->begin = piece.begin;
		node->end = piece.end;
	}
	return node;
}

static void add_cpu_holders(Tree *tree, History *history, Node *runnable, const Step *step)
{
	for (int64_t now = step->begin; now < step->end;) {
		Record run;
		Node piece = { NODE_CPU_UNSEEN, .begin = now, .end = step->end };
		bool has_run = history_find_run(history, step->task->trace, step->cpu, now, &run);
		if (has_run && run.begin > now) {
			piece.end = MIN(run.begin, step->end);
		} else if (has_run) {
			piece.kind = NODE_HAD_CPU;
			piece.task = history_task(history, run.other);
			piece.end = MIN(run.end, step->end);
		}
		add_child(tree, runnable, piece);
		now = piece.end;
	}
}

void tree_add(Tree *tree, History *history, const Step *step)
{
	Node piece = { .syscall = step->syscall, .task = step->task, .begin = step->begin, .end = step->end };
	if (step->kind == STEP_ENTER && step->depth < MAX_DEPTH) {
		piece.kind = step->is_unborn ? NODE_CREATED : NODE_WOKEN;
		piece.task = step->waker;
		tree->stack[step->depth + 1] = add_child(tree, tree->stack[step->depth], piece);
	}
	if (step->kind != STEP_PIECE)
		return;
	piece.state = step->state;
	piece.kind = step->is_asleep && step->state == STATE_UNKNOWN ? NODE_ASLEEP : NODE_STATE;
	if (step->depth > MAX_DEPTH)
		piece.kind = NODE_DEEPER;
	if (step->state == STATE_RUNNABLE || piece.kind == NODE_DEEPER)
		piece.syscall = NULL;
	Node *node = add_child(tree, tree->stack[MIN(step->depth, MAX_DEPTH)], piece);
	if (node && node->kind == NODE_STATE && step->state == STATE_RUNNABLE)
		add_cpu_holders(tree, history, node, step);
}

void append_task(GString *text, const Task *task, bool is_one_of_several)
{
	g_string_append(text, task->name ? task->name : "<...>");
	if (is_one_of_several)
		g_string_append(text, " (several threads)");
	else
		g_string_append_printf(text, "-%d", task->tid);
}

static void append_state(GString *label, const Node *node)
{
	static const char *const words[N_STATES] = {
		[STATE_RUNNING] = "running",
		[STATE_RUNNABLE] = "waiting for a CPU",
		[STATE_TIMER] = "woken by a timer",
		[STATE_DISK] = "woken by the disk",
		[STATE_NETWORK] = "woken by the network",
		[STATE_INTERRUPT] = "woken by an interrupt",
		[STATE_UNKNOWN] = "unknown: the trace does not show it",
	};
	if (node->state >= STATE_TIMER && node->state < STATE_UNKNOWN)
		g_string_append_printf(label, "%s, ", node->syscall ? node->syscall : "asleep");
	g_string_append(label, words[node->state]);
}

static const char *label_of(Tree *tree, const Node *node)
{
	GString *label = g_string_truncate(tree->label, 0);
	const char *sleep = node->syscall ? node->syscall : "asleep";
	if (node->kind == NODE_STATE)
		append_state(label, node);
	else if (node->kind == NODE_ASLEEP)
		g_string_append_printf(label, "%s, and the trace does not show what woke it", sleep);
	else if (node->kind == NODE_CPU_UNSEEN)
		g_string_append(label, "the trace does not show who had the CPU");
	else if (node->kind == NODE_HAD_CPU && !node->task)
		g_string_append(label, "the CPU was idle");
	if (label->len > 0)
		return label->str;

	if (node->kind == NODE_WOKEN)
		g_string_append_printf(label, "%s, woken by ", sleep);
	g_string_append(label, node->kind == NODE_CREATED  ? "not yet created by "
			       : node->kind == NODE_DEEPER ? "further down, "
							   : "");
	append_task(label, node->task, node->has_several_tasks);
	if (node->kind == NODE_HAD_CPU)
		g_string_append(label, " had the CPU");
	if (node->kind == NODE_DEEPER)
		append_state(g_string_append(label, ": "), node);
	return label->str;
}

static int compare_nodes(const void *a, const void *b)
{
	const Node *first = *(const Node *const *)a, *second = *(const Node *const *)b;
	if (first->ns != second->ns)
		return first->ns > second->ns ? -1 : 1;
	return (first->begin > second->begin) - (first->begin < second->begin);
}

/* It recurses no deeper than MAX_DEPTH + 2. */
static void give_lines(Tree *tree, const Node *node, unsigned depth, LineFunc func, void *data)
{
	func(data, &(Line){ depth, node->ns, label_of(tree, node), node->task, node->begin, node->end });
	g_autoptr(GPtrArray) children = g_ptr_array_new();
	for (Node *child = node->first_child; child; child = child->next_sibling)
		g_ptr_array_add(children, child);
	g_ptr_array_sort(children, compare_nodes);

	int64_t small = tree->root.ns / SMALL_FRACTION, rest = node->ns;
	guint n_shown = 0;
	for (; n_shown < MIN(children->len, LINES_PER_BRANCH); n_shown++) {
		const Node *child = children->pdata[n_shown];
		if (child->ns < small)
			break;
		give_lines(tree, child, depth + 1, func, data);
		rest -= child->ns;
	}
	if (n_shown == 0 || rest < MAX(small, 1))
		return;
	guint n_folded = children->len - n_shown;
	if (n_folded == 1) {
		give_lines(tree, children->pdata[n_shown], depth + 1, func, data);
		return;
	}
	g_autofree char *label = g_strdup_printf("%u smaller parts", n_folded);
	func(data, &(Line){ depth + 1, rest, n_folded > 0 ? label : "smaller parts" });
}

void tree_for_each_line(Tree *tree, LineFunc func, void *data)
{
	give_lines(tree, &tree->root, 0, func, data);
}
