/* HotSpot reports its interpreter as one block of code. It is a chain of codelets, and each starts
 * with a header that holds a pointer. */
#ifndef JD_READ_CODELETS_H
#define JD_READ_CODELETS_H

#include "model/method.h"

/* Does nothing to any other method. */
void jd_mark_codelet_headers(struct jitdis_method *method);

#endif
