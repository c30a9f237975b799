/* The "print fmt" of a kernel event: a printf format and C expressions over the event's fields.
 *
 * libtraceevent has a parser for these, but one wrong byte can make it divide by zero or follow a null
 * pointer, and it prints on one thread only. */
#ifndef LTT_KERNEL_RULE_H
#define LTT_KERNEL_RULE_H

#include <ltt/formats/shared/ftrace/printk.h>

typedef enum {
	LTT_RULE_CONSTANT,
	LTT_RULE_UNKNOWN, // a name that only the kernel's source defines
	LTT_RULE_FIELD,
	LTT_RULE_CAST, // to the type that `value` has
	LTT_RULE_INDEX,
	LTT_RULE_BINARY,
	LTT_RULE_CHOICE,
	LTT_RULE_PAIR, // { value, "name" }
	/* The kernel's helpers. */
	LTT_RULE_FIRST, // gives its first operand
	LTT_RULE_LENGTH,
	LTT_RULE_BITMASK,
	LTT_RULE_FLAGS,
	LTT_RULE_SYMBOLIC,
	LTT_RULE_HEX,
	LTT_RULE_HEX_STRING,
	LTT_RULE_ARRAY,
	LTT_RULE_OTHER_CALL,
} LttRuleKind;

typedef struct LttRuleNode LttRuleNode;
struct LttRuleNode {
	LttRuleKind kind;
	unsigned height;
	const char *sign; // of a binary operator
	LttPrintkValue value;
	const LttKernelField *field;
	LttRuleNode *operands, *next; // the first of its own, and the one after it
};

/** Returns: (transfer none) (nullable): the format string of @format's rule, followed by its arguments. */
LttRuleNode *ltt_rule_parse(const LttKernelFormat *format);

/** Makes @left the result of the operator @sign, in 64 bits. Fails on a division by zero. */
bool ltt_rule_apply(const char *sign, LttPrintkValue *left, LttPrintkValue right);

/** Converts @value as the @cast says. */
void ltt_rule_cast(const LttRuleNode *cast, LttPrintkValue *value);

#endif
