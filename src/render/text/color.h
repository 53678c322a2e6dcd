/* The colours of a listing on a terminal. Only the basic ones, which every theme keeps readable. */
#ifndef JD_RENDER_TEXT_COLOR_H
#define JD_RENDER_TEXT_COLOR_H

#include "isa/facts.h"

#define JD_COLOR_OFF "\x1b[0m"
#define JD_COLOR_TITLE "\x1b[1m"
#define JD_COLOR_FAINT "\x1b[2m"
#define JD_COLOR_BAD "\x1b[31m"
#define JD_COLOR_COMMENT "\x1b[32m"
#define JD_COLOR_LABEL "\x1b[33m"
#define JD_COLOR_FLOW "\x1b[35m"
#define JD_COLOR_NUMBER "\x1b[36m"

/* Copies an item's text, of at most JD_VALUE_ROOM bytes, with colours; it grows less than
 * threefold. */
char *jd_put_colored(char *out, const char *text, size_t size, enum jd_flow flow);

#endif
