/* Any runtime's code, and any ELF file's, may call the C and C++ libraries. */
#ifndef JD_RUNTIME_C_LIBRARY_H
#define JD_RUNTIME_C_LIBRARY_H

#include <stdbool.h>

/* The name may end in "@plt", "@got" or a version. */
bool jd_c_function_never_returns(const char *name);

#endif
