/* Telling Thumb from A32 where a stripped file's symbols no longer do. */
#ifndef JD_READ_OBJECT_ARM_MODES_H
#define JD_READ_OBJECT_ARM_MODES_H

#include "model/method.h"

/* Sets the instruction set of a method of 32-bit ARM code from its bytes, and adds a region for
 * each stretch of the other one. Where the bytes say nothing, the method's present set stands. */
void jd_find_arm_modes(struct jitdis_method *method);

#endif
