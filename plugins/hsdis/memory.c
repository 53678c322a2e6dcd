/* The allocator of LLVM and the C++ library, which the linker sends here.
 *
 * LLVM allocates to set a decoder up, and again for an instruction with long text or many operands.
 * In a crash the heap may be broken or locked, so none of that may reach malloc. Small requests get
 * a block from a pool that takes no lock; the few large ones get a mapping each. */
#include <stdalign.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "base/util.h"

enum {
    BLOCK_SIZE = 512,
    BLOCKS_PER_WORD = 32,
    WORD_COUNT = 128,
};

static alignas(BLOCK_SIZE) char blocks[WORD_COUNT * BLOCKS_PER_WORD][BLOCK_SIZE];
static _Atomic uint32_t taken[WORD_COUNT];

/* The linker's --wrap chooses these names. */
void *pool_malloc(size_t size) __asm__("__wrap_malloc");
void *pool_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *pool_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
void *pool_aligned_alloc(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");
void pool_free(void *memory) __asm__("__wrap_free");

static void *take_block(void)
{
    for (size_t word = 0; word < WORD_COUNT; word++)
        for (uint32_t bits = atomic_load(&taken[word]); bits != UINT32_MAX;) {
            unsigned bit = (unsigned)__builtin_ctz(~bits);
            bits = atomic_fetch_or(&taken[word], 1U << bit);
            if (!(bits >> bit & 1))
                return blocks[word * BLOCKS_PER_WORD + bit];
        }
    return NULL;
}

/* A mapping starts with one block that holds the size of the rest. */
static void *map(size_t size)
{
    if (size > SIZE_MAX - BLOCK_SIZE)
        return NULL;
    size_t *header =
        mmap(NULL, BLOCK_SIZE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED)
        return NULL;
    *header = size;
    return (char *)header + BLOCK_SIZE;
}

static bool is_block(const void *memory)
{
    return (uintptr_t)memory - (uintptr_t)blocks < sizeof blocks;
}

static size_t size_of(const void *memory)
{
    return is_block(memory) ? BLOCK_SIZE : *(const size_t *)((uintptr_t)memory - BLOCK_SIZE);
}

void *pool_malloc(size_t size)
{
    void *block = size <= BLOCK_SIZE ? take_block() : NULL;
    return block ? block : map(size);
}

void pool_free(void *memory)
{
    if (is_block(memory)) {
        size_t index = ((uintptr_t)memory - (uintptr_t)blocks) / BLOCK_SIZE;
        atomic_fetch_and(&taken[index / BLOCKS_PER_WORD], ~(1U << index % BLOCKS_PER_WORD));
    } else if (memory) {
        munmap((char *)memory - BLOCK_SIZE, BLOCK_SIZE + size_of(memory));
    }
}

void *pool_calloc(size_t count, size_t size)
{
    size_t total;
    void *memory = __builtin_mul_overflow(count, size, &total) ? NULL : pool_malloc(total);
    return memory && is_block(memory) ? memset(memory, 0, total) : memory;
}

void *pool_realloc(void *memory, size_t size)
{
    if (memory && size <= size_of(memory))
        return memory;
    void *larger = pool_malloc(size);
    if (larger && memory) {
        memcpy(larger, memory, size_of(memory));
        pool_free(memory);
    }
    return larger;
}

void *pool_aligned_alloc(size_t alignment, size_t size)
{
    return alignment <= BLOCK_SIZE ? pool_malloc(size) : NULL;
}
