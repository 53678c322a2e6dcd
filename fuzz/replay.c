/* In place of libFuzzer, which needs Clang: runs the target on each file named. */
#include <stdlib.h>

#include "fuzz.h"
#include "read/io/input.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct jd_input input;
        const uint8_t *bytes;
        PROMISE(jd_input_init(&input, argv[i], NULL) == JITDIS_OK);
        size_t size = jd_input_peek(&input, SIZE_MAX, &bytes);
        /* An exact copy, so that a sanitizer sees a read past the end. */
        uint8_t *copy = malloc(size);
        PROMISE(copy);
        LLVMFuzzerTestOneInput(memcpy(copy, bytes, size), size);
        free(copy);
        jd_input_deinit(&input);
    }
    return 0;
}
