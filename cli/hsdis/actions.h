/* The three things that "jitdis hsdis" does. Each returns the exit status. */
#ifndef CLI_HSDIS_ACTIONS_H
#define CLI_HSDIS_ACTIONS_H

#include "hsdis/jdk.h"

int hsdis_install(const struct jdk *jdk, bool replaces_others);
int hsdis_remove(const struct jdk *jdk);
int hsdis_check(const struct jdk *jdk);

#endif
