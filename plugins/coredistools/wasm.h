/* WebAssembly, which only this plug-in decodes. .NET's JIT gives it in frames: each is a length in
 * LEB128 and a function's body, which is its locals and then its instructions. */
#ifndef COREDISTOOLS_WASM_H
#define COREDISTOOLS_WASM_H

#include "handle.h"

/* As DisasmInstruction or, if it `prints`, DumpInstruction. */
size_t cdt_wasm_instruction(const CorDisasm *handle, uintptr_t address, const uint8_t *bytes,
                            size_t size, bool prints);

void cdt_wasm_dump_frames(const CorDisasm *handle, const uint8_t *bytes, size_t size);

#endif
