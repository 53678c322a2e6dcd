include(${PROJECT_SOURCE_DIR}/cmake/Plugin.cmake)

set(llvm_targets ${JITDIS_TARGETS})
list(FILTER llvm_targets INCLUDE REGEX "^(X86|AArch64|ARM|RISCV|LoongArch)$")
if(NOT llvm_targets)
  return()
endif()

jitdis_add_plugin(coredistools FILE libcoredistools.so
  SOURCES cursor.c differ.c dump.c engine.c handle.c operands.c printers.c wasm.c
  EXPORTS InitDisasm InitBufferedDisasm NewDisasm FinishDisasm
    InitBufferedDiffer NewDiffer NewDiffer2 FinishDiff
    DisasmInstruction DumpInstruction DumpCodeBlock NearDiffCodeBlocks DumpDiffBlocks
    DumpCodeBlockFramed NearDiffCodeBlocksFramed DumpDiffBlocksFramed
    GetOutputBuffer ClearOutputBuffer
  LLVM_TARGETS ${llvm_targets} WebAssembly)
