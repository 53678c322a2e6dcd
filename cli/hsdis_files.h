/* Files and messages, for the parts of "jitdis hsdis". */
#ifndef CLI_HSDIS_FILES_H
#define CLI_HSDIS_FILES_H

#include "files.h"

bool files_are_equal(const char *one, const char *other);
bool is_our_plugin(const char *path);

/* Whether the file is an ELF file for another CPU than this program's. Names both, if so. */
bool is_for_other_cpu(const char *path, const char **its_cpu, const char **our_cpu);

/* A line on standard output. Control characters are replaced. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
