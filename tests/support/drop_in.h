/* libcoredistools.so, loaded as .NET's tools load it, with printers and comparators that record. */
#ifndef TESTS_DROP_IN_H
#define TESTS_DROP_IN_H

#include "../../plugins/coredistools/coredistools.h"
#include "support.h"

struct drop_in {
    InitDisasm_t *InitDisasm;
    InitBufferedDisasm_t *InitBufferedDisasm;
    NewDisasm_t *NewDisasm;
    FinishDisasm_t *FinishDisasm;
    InitBufferedDiffer_t *InitBufferedDiffer;
    NewDiffer_t *NewDiffer;
    NewDiffer2_t *NewDiffer2;
    FinishDiff_t *FinishDiff;
    DisasmInstruction_t *DisasmInstruction;
    DumpInstruction_t *DumpInstruction;
    DumpCodeBlock_t *DumpCodeBlock;
    NearDiffCodeBlocks_t *NearDiffCodeBlocks;
    DumpDiffBlocks_t *DumpDiffBlocks;
    DumpCodeBlockFramed_t *DumpCodeBlockFramed;
    NearDiffCodeBlocksFramed_t *NearDiffCodeBlocksFramed;
    DumpDiffBlocksFramed_t *DumpDiffBlocksFramed;
    GetOutputBuffer_t *GetOutputBuffer;
    ClearOutputBuffer_t *ClearOutputBuffer;
};

/* Loads it on the first call. */
const struct drop_in *drop_in(void);

/* These record a line for each call. Messages begin with "error: ", "warning: " or "log: " unless
 * they are Dump's; an offer to a comparator reads "offer OFFSET+LENGTH: LEFT RIGHT". */
extern const PrintControl recorder;
bool accept_all(const void *user, size_t offset, size_t length, uint64_t left, uint64_t right);
bool refuse_all(const void *user, size_t offset, size_t length, uint64_t left, uint64_t right);
/* What was recorded since the last call; it holds until the next record. */
const char *take_record(void);

bool munge_nothing(const void *user, size_t offset, size_t length, uint64_t *left, uint64_t *right,
                   uint32_t *left_skips, uint32_t *right_skips);

static inline const uint8_t *as_address(uint64_t address)
{
    return (const uint8_t *)(uintptr_t)address;
}

#endif
