/* Judging an item of the old method against one of the new. Whoever pairs the items, this alone
 * decides, so a poor alignment can make a diff longer but never makes code the same. */
#ifndef JD_DIFF_JUDGE_JUDGE_H
#define JD_DIFF_JUDGE_JUDGE_H

#include "diff/judge/state.h"

/* Instructions must be judged in order, and before the data. */
enum jitdis_reason jd_judge_items(struct jd_judge *judge, const struct jd_item items[2]);

#endif
