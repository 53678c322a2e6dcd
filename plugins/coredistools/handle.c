#include "handle.h"

#include <stdlib.h>

#include "printers.h"

static const enum jitdis_arch arch_of[] = {
#if defined __x86_64__
    [Target_Host] = JITDIS_ARCH_X86_64,
#elif defined __i386__
    [Target_Host] = JITDIS_ARCH_X86,
#elif defined __aarch64__
    [Target_Host] = JITDIS_ARCH_AARCH64,
#elif defined __arm__
    [Target_Host] = JITDIS_ARCH_THUMB,
#elif defined __loongarch64
    [Target_Host] = JITDIS_ARCH_LOONGARCH64,
#elif defined __riscv
    [Target_Host] = JITDIS_ARCH_RISCV64,
#endif
    [Target_X86] = JITDIS_ARCH_X86,
    [Target_X64] = JITDIS_ARCH_X86_64,
    [Target_Thumb] = JITDIS_ARCH_THUMB,
    [Target_Arm64] = JITDIS_ARCH_AARCH64,
    [Target_LoongArch64] = JITDIS_ARCH_LOONGARCH64,
    [Target_RiscV64] = JITDIS_ARCH_RISCV64,
};

static CorAsmDiff *create(enum TargetArch target, const PrintControl *print,
                          OffsetComparator comparator, OffsetMunger munger)
{
    print = print ? print : &cdt_standard_printers;
    bool is_wasm = target == Target_Wasm32;
    if (!is_wasm && ((size_t)target >= JD_COUNT(arch_of) || !arch_of[target])) {
        print->Error("Unsupported Target Architecture: %d", (int)target);
        return NULL;
    }
    CorAsmDiff *handle = malloc(sizeof *handle);
    struct jitdis_error error;
    struct cdt_engine *engine = NULL;
    enum jitdis_status status = handle ? JITDIS_OK : jd_no_memory(&error);
    if (handle && !is_wasm)
        status = cdt_engine_take(arch_of[target], &error, &engine);
    if (status != JITDIS_OK) {
        print->Error("%s", error.message);
        free(handle);
        return NULL;
    }
    *handle = (CorAsmDiff){{engine, print}, comparator, munger};
    return handle;
}

static void finish(const CorDisasm *handle)
{
    if (handle && handle->engine)
        cdt_engine_give_back(handle->engine);
    free((void *)handle);
}

CorDisasm *InitDisasm(enum TargetArch target)
{
    return (CorDisasm *)create(target, &cdt_standard_printers, NULL, NULL);
}

CorDisasm *InitBufferedDisasm(enum TargetArch target)
{
    return (CorDisasm *)create(target, &cdt_buffered_printers, NULL, NULL);
}

CorDisasm *NewDisasm(enum TargetArch target, const PrintControl *print)
{
    return (CorDisasm *)create(target, print, NULL, NULL);
}

CorDisasm *InitBufferedDiffer(enum TargetArch target, OffsetComparator comparator)
{
    return (CorDisasm *)create(target, &cdt_buffered_printers, comparator, NULL);
}

CorAsmDiff *NewDiffer(enum TargetArch target, const PrintControl *print,
                      OffsetComparator comparator)
{
    return create(target, print, comparator, NULL);
}

CorAsmDiff *NewDiffer2(enum TargetArch target, const PrintControl *print,
                       OffsetComparator comparator, OffsetMunger munger)
{
    return create(target, print, comparator, munger);
}

void FinishDisasm(const CorDisasm *disasm)
{
    finish(disasm);
}

void FinishDiff(const CorAsmDiff *differ)
{
    finish((const CorDisasm *)differ);
}
