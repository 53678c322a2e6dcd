/* The interface of .NET's coredistools 1.7, as jitdis provides it. See docs/coredistools.md.
 *
 * An `Address` says where the code would run and is never read; it may be NULL. A handle may move
 * between threads, but only one may use it at a time. */
#ifndef COREDISTOOLS_H
#define COREDISTOOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum TargetArch {
    Target_Host,
    Target_X86,
    Target_X64,
    Target_Thumb,
    Target_Arm64,
    Target_LoongArch64,
    Target_RiscV64,
    Target_Wasm32
};

typedef struct CorDisasm CorDisasm;
typedef struct CorAsmDiff CorAsmDiff; /* may be cast to a CorDisasm */

/* Gets one message a call, as for printf, normally without a final newline. */
typedef void (*Printer)(const char *Format, ...);

/* Must outlive the handles that it is given to. */
typedef struct PrintControl {
    const Printer Error, Warning, Log, Dump;
} PrintControl;

/* Whether two differing values mean the same. They belong to the instruction, or the word of a
 * literal pool, at `BlockOffset` in the left block. */
typedef bool (*OffsetComparator)(const void *UserData, size_t BlockOffset, size_t InstructionLength,
                                 uint64_t Offset1, uint64_t Offset2);

/* Sees each instruction first. If it returns true, its two values are compared in place of that
 * instruction and of so many further ones on each side. */
typedef bool (*OffsetMunger)(const void *UserData, size_t BlockOffset, size_t InstructionLength,
                             uint64_t *Offset1, uint64_t *Offset2, uint32_t *SkipInstructions1,
                             uint32_t *SkipInstructions2);

/* Constructors return NULL after a message on Error. The Init ones print errors to standard error
 * and the rest to standard output; the buffered ones send Dump to the output buffer instead.
 * Without a comparator, values must be equal. */
typedef CorDisasm *InitDisasm_t(enum TargetArch Target);
typedef CorDisasm *InitBufferedDisasm_t(enum TargetArch Target);
typedef CorDisasm *NewDisasm_t(enum TargetArch Target, const PrintControl *Print);
/* The result may be cast to a CorAsmDiff. */
typedef CorDisasm *InitBufferedDiffer_t(enum TargetArch Target, OffsetComparator Comparator);
typedef CorAsmDiff *NewDiffer_t(enum TargetArch Target, const PrintControl *Print,
                                OffsetComparator Comparator);
typedef CorAsmDiff *NewDiffer2_t(enum TargetArch Target, const PrintControl *Print,
                                 OffsetComparator Comparator, OffsetMunger Munger);

/* These accept NULL. */
typedef void FinishDisasm_t(const CorDisasm *Disasm);
typedef void FinishDiff_t(const CorAsmDiff *AsmDiff);

/* The length of the instruction with its prefixes, or 0 after a message on Error. A Thumb IT block
 * lasts from one call to the next. */
typedef size_t DisasmInstruction_t(const CorDisasm *Disasm, const uint8_t *Address,
                                   const uint8_t *Bytes, size_t Maxlength);
/* The same, and prints it through Dump. */
typedef size_t DumpInstruction_t(const CorDisasm *Disasm, const uint8_t *Address,
                                 const uint8_t *Bytes, size_t Maxlength);
typedef void DumpCodeBlock_t(const CorDisasm *Disasm, const uint8_t *Address, const uint8_t *Bytes,
                             size_t Size);

/* True if the blocks are equivalent. Else the first difference goes to Log. */
typedef bool NearDiffCodeBlocks_t(const CorAsmDiff *AsmDiff, const void *UserData,
                                  const uint8_t *Address1, const uint8_t *Bytes1, size_t Size1,
                                  const uint8_t *Address2, const uint8_t *Bytes2, size_t Size2);
typedef void DumpDiffBlocks_t(const CorAsmDiff *AsmDiff, const uint8_t *Address1,
                              const uint8_t *Bytes1, size_t Size1, const uint8_t *Address2,
                              const uint8_t *Bytes2, size_t Size2);

/* The same for WebAssembly: a series of function bodies, each after its length in LEB128. With
 * Target_Wasm32, the three functions above do this too. */
typedef DumpCodeBlock_t DumpCodeBlockFramed_t;
typedef NearDiffCodeBlocks_t NearDiffCodeBlocksFramed_t;
typedef DumpDiffBlocks_t DumpDiffBlocksFramed_t;

/* The process has one output buffer. Its text holds until the next output or clearing. */
typedef const char *GetOutputBuffer_t(void);
typedef void ClearOutputBuffer_t(void);

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif
InitDisasm_t InitDisasm;
InitBufferedDisasm_t InitBufferedDisasm;
NewDisasm_t NewDisasm;
InitBufferedDiffer_t InitBufferedDiffer;
NewDiffer_t NewDiffer;
NewDiffer2_t NewDiffer2;
FinishDisasm_t FinishDisasm;
FinishDiff_t FinishDiff;
DisasmInstruction_t DisasmInstruction;
DumpInstruction_t DumpInstruction;
DumpCodeBlock_t DumpCodeBlock;
NearDiffCodeBlocks_t NearDiffCodeBlocks;
DumpDiffBlocks_t DumpDiffBlocks;
DumpCodeBlockFramed_t DumpCodeBlockFramed;
NearDiffCodeBlocksFramed_t NearDiffCodeBlocksFramed;
DumpDiffBlocksFramed_t DumpDiffBlocksFramed;
GetOutputBuffer_t GetOutputBuffer;
ClearOutputBuffer_t ClearOutputBuffer;
#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
