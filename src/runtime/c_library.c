#include "runtime/c_library.h"

#include "base/util.h"

/* Programs often have an "err" of their own, so that is left out. */
static const char *const names[] = {
    "_Exit",
    "_Unwind_Resume",
    "_ZSt10unexpectedv",
    "_ZSt9terminatev",
    "__assert",
    "__assert_fail",
    "__assert_perror_fail",
    "__chk_fail",
    "__clang_call_terminate",
    "__cxa_bad_cast",
    "__cxa_bad_typeid",
    "__cxa_call_terminate",
    "__cxa_call_unexpected",
    "__cxa_end_cleanup",
    "__cxa_pure_virtual",
    "__cxa_rethrow",
    "__cxa_throw",
    "__cxa_throw_bad_array_new_length",
    "__fortify_fail",
    "__libc_fatal",
    "__longjmp_chk",
    "__stack_chk_fail",
    "__stack_chk_fail_local",
    "_exit",
    "_longjmp",
    "abort",
    "errx",
    "exit",
    "longjmp",
    "pthread_exit",
    "quick_exit",
    "siglongjmp",
    "thrd_exit",
    "verrx",
};

/* The helpers of libstdc++, such as std::__throw_length_error, mangled or not. */
static bool is_throw_helper(const char *name)
{
    if (strncmp(name, "_ZSt", 4) == 0)
        name += 4 + strspn(name + 4, "0123456789");
    else if (strncmp(name, "std::", 5) == 0)
        name += 5;
    else
        return false;
    return strncmp(name, "__throw_", 8) == 0 || strncmp(name, "__glibcxx_assert_fail", 21) == 0 ||
           strncmp(name, "terminate()", 11) == 0 || strncmp(name, "rethrow_exception", 17) == 0;
}

bool jd_c_function_never_returns(const char *name)
{
    if (*name < '_') /* None starts with a capital, as most names of generated code do. */
        return false;
    size_t size = strcspn(name, "@");
    for (size_t i = 0; i < JD_COUNT(names); i++)
        if (*name == *names[i] && strncmp(name, names[i], size) == 0 && !names[i][size])
            return true;
    return is_throw_helper(name);
}
