#include "model/crash.h"

bool jd_is_illegal_instruction(const struct jd_crash *crash)
{
    static const char *const causes[] = {
        "SIGILL",         "ILLEGAL_INSTRUCTION",   "illegal instruction",   "illegal operation",
        "invalid opcode", "undefined instruction", "unhandled instruction",
    };
    for (size_t i = 0; crash->signal && i < JD_COUNT(causes); i++)
        if (strcasestr(crash->signal, causes[i]))
            return true;
    return false;
}
