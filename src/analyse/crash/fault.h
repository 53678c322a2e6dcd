/* What the registers of a crash say about the instruction that it happened in. */
#ifndef JD_ANALYSE_CRASH_FAULT_H
#define JD_ANALYSE_CRASH_FAULT_H

#include "base/output.h"
#include "model/crash.h"

enum {
    JD_MOST_USED_REGISTERS = 8,
    JD_MOST_ACCESSES = 2,
};

struct jd_access {
    char sum[96]; /* "r10 + 0x8" */
    uint64_t address;
};

struct jd_fault {
    struct jd_used_register {
        char name[8]; /* as the instruction spells it */
        uint64_t value;
    } registers[JD_MOST_USED_REGISTERS];
    size_t register_count;
    /* Those whose registers the file gives. */
    struct jd_access accesses[JD_MOST_ACCESSES];
    size_t access_count;
};

/* `text` is the instruction, in Intel syntax on x86, and `end` the address after it. */
void jd_explain_fault(const struct jd_crash *crash, enum jitdis_arch arch, const char *text,
                      uint64_t end, struct jd_fault *fault);

#endif
