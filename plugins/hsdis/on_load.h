#ifndef HSDIS_ON_LOAD_H
#define HSDIS_ON_LOAD_H

/* Makes the first workspace. LLVM's one-time set-up takes locks, so it must not wait for a call. */
void workspace_set_up(void);

#endif
