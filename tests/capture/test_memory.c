/* Reading a process: our own, and a child that changes or dies. The loader gives the truth. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/memory.h"
#include "support.h"

static volatile char zero_filled[1 << 16];
static volatile uint64_t changed_by_child = 1;

static void names_agree_with_the_loader(void **state)
{
    struct jd_process *process;
    assert_int_equal(jd_process_open(0, NULL, &process), JITDIS_OK);
    uint64_t address = (uintptr_t)dlsym(RTLD_DEFAULT, "getpid");
    struct jd_native_symbol symbol;
    assert_true(jd_process_symbol_at(process, address + 1, &symbol));
    assert_string_equal(symbol.name, "getpid");
    assert_string_equal(symbol.library, "libc.so.6");
    assert_int_equal(jd_process_find_symbol(process, "libc.so*", "getpid"), address);
    assert_true(jd_process_mapping_at(process, address)->is_executable);

    assert_true(jd_process_symbol_at(process, (uintptr_t)&zero_filled[60000], &symbol));
    assert_string_equal(symbol.name, "zero_filled");
    assert_true(symbol.is_local);
    assert_false(jd_process_symbol_at(process, (uintptr_t)&symbol, &symbol));
    jd_process_close(process);
}

static void reads_end_with_the_program(void **state)
{
    int ready[2], go[2];
    assert_int_equal(pipe2(ready, O_CLOEXEC) | pipe2(go, O_CLOEXEC), 0);
    char byte;
    pid_t child = fork();
    if (!child) {
        changed_by_child = 2;
        if (write(ready[1], "", 1) == 1 && read(go[0], &byte, 1) == 1)
            execlp("sleep", "sleep", "60", NULL);
        _exit(1);
    }
    close(ready[1]);
    assert_int_equal(read(ready[0], &byte, 1), 1);

    struct jd_process *process;
    uint64_t value, address = (uintptr_t)&changed_by_child;
    assert_int_equal(jd_process_open((uint32_t)child, NULL, &process), JITDIS_OK);
    assert_int_equal(jd_process_read(process, address, &value, sizeof value), sizeof value);
    assert_int_equal(value, 2);
    assert_int_equal(jd_process_read(process, 8, &value, sizeof value), 0);

    assert_int_equal(write(go[1], "", 1), 1);
    assert_int_equal(read(ready[0], &byte, 1), 0);
    assert_int_equal(jd_process_read(process, address, &value, sizeof value), 0);
    assert_false(jd_process_refresh(process));
    jd_process_close(process);

    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    struct jitdis_error error;
    assert_int_equal(jd_process_open((uint32_t)child, &error, &process), JITDIS_IO_ERROR);
    assert_non_null(strstr(error.message, "there is no process"));
}

TEST_MAIN(TEST(names_agree_with_the_loader), TEST(reads_end_with_the_program))
