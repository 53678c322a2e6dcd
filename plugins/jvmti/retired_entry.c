#include "retired_entry.h"

#include <string.h>

enum {
    JUMP_OPCODE = 0xe9,
    JUMP_SIZE = 5,
    X86_PAGE_SIZE = 4096,
};

/* A method starts with "mov [rsp - N], eax", where N is the size of the shadow pages. One that
 * needs no such probe of the stack starts with "sub rsp, N + 8; mov [rsp + N], rbp". */
void restore_x86_64_entry(uint8_t *entry, size_t size, int shadow_pages)
{
    static const uint8_t rest_of_frame[] = {0, 0, 0x48, 0x89, 0x6c, 0x24};
    if (size <= JUMP_SIZE + sizeof rest_of_frame || *entry != JUMP_OPCODE)
        return;
    uint32_t offset = -((uint32_t)shadow_pages * X86_PAGE_SIZE);
    uint8_t probe[] = {0x89, 0x84, 0x24, 0, 0, 0, 0};
    memcpy(probe + sizeof probe - sizeof offset, &offset, sizeof offset);
    const uint8_t *rest = entry + JUMP_SIZE;
    if (offset && memcmp(rest, probe + JUMP_SIZE, sizeof probe - JUMP_SIZE) == 0) {
        memcpy(entry, probe, JUMP_SIZE);
    } else if (memcmp(rest, rest_of_frame, sizeof rest_of_frame) == 0) {
        const uint8_t sub[] = {0x48, 0x81, 0xec, (uint8_t)(rest[sizeof rest_of_frame] + 8), 0};
        memcpy(entry, sub, JUMP_SIZE);
    }
}

/* A method starts with a nop, for the sake of the "b", or of a trap where that cannot reach. */
void restore_aarch64_entry(uint8_t *entry, size_t size)
{
    static const uint8_t nop[] = {0x1f, 0x20, 0x03, 0xd5}, trap[] = {0xa1, 0xd5, 0xbb, 0xd4};
    if (size >= sizeof nop && (entry[3] >> 2 == 0x05 || memcmp(entry, trap, sizeof trap) == 0))
        memcpy(entry, nop, sizeof nop);
}
