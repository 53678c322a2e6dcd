/* A file of its own, so that it can be linked after LLVM, whose constructors must run first. */
#include "on_load.h"

__attribute__((constructor)) static void on_load(void)
{
    workspace_set_up();
}
