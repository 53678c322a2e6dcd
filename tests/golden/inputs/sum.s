    .intel_syntax noprefix
    .text
    .globl sum
    .type sum, @function
sum:
    movsd xmm0, qword ptr [rip + .Lstart]
1:  addsd xmm0, qword ptr [rdi + 8*rsi - 8]
    dec rsi
    jne 1b
    jmp sqrt
    .size sum, . - sum

    .section .rodata.cst8, "aM", @progbits, 8
.Lstart:
    .double 1.5
