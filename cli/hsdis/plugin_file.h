/* Whose a plug-in is, and for which CPU. */
#ifndef CLI_HSDIS_PLUGIN_FILE_H
#define CLI_HSDIS_PLUGIN_FILE_H

#include "files.h"

bool is_our_plugin(const char *path);

/* Whether the file is an ELF file for another CPU than this program's. Names both, if so. */
bool is_for_other_cpu(const char *path, const char **its_cpu, const char **our_cpu);

#endif
