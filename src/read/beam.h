/* Erlang's BeamAsm cuts a module into records, some of which are mostly data that only other
 * records refer to. Their names say which. */
#ifndef JD_READ_BEAM_H
#define JD_READ_BEAM_H

#include "model/method.h"

/* Adds the data regions of such a record; leaves any other method alone. */
void jd_mark_beam_data(struct jitdis_method *method);

#endif
