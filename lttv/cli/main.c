#include <lttv/cli/program.h>

int main(int argc, char **argv)
{
	return lttv_main(argc, argv);
}
