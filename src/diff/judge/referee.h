/* Proving a reference from the images of two object files, or of two linked files. Code and
 * writable data go by name. Read-only data goes by content, all of it, through the pointers in it.
 */
#ifndef JD_DIFF_JUDGE_REFEREE_H
#define JD_DIFF_JUDGE_REFEREE_H

#include "diff/judge/state.h"

/* Addresses of the methods. A `size` other than 0 says that just so many bytes are read there. */
enum jitdis_reason jd_judge_in_images(struct jd_judge *judge, const uint64_t addresses[2],
                                      size_t size);
/* Two relocations of object files. `extra` is added to what each refers to. */
enum jitdis_reason jd_judge_in_objects(struct jd_judge *judge,
                                       const struct jd_relocation *const relocations[2],
                                       const uint64_t extra[2], bool is_place_known);
/* The methods' tables of exception handlers. */
enum jitdis_reason jd_judge_handlers(struct jd_judge *judge);

#endif
