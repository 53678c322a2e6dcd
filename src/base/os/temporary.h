#ifndef JD_BASE_OS_TEMPORARY_H
#define JD_BASE_OS_TEMPORARY_H

#include <stdio.h>

const char *jd_temporary_folder(void);

/* As tmpfile, but in $TMPDIR, which glibc's ignores. */
FILE *jd_open_temporary(void);

#endif
