#include "v8_isolate.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>

typedef void *current_isolate_fn(void);
typedef bool is_in_use_fn(void *isolate);

/* Two functions of V8's public interface, which Node exports for add-ons. Each reads one word. */
static current_isolate_fn *_Atomic current_isolate;
static is_in_use_fn *_Atomic is_in_use;

void v8_start_watching(void)
{
    is_in_use = __extension__(is_in_use_fn *) dlsym(RTLD_DEFAULT, "_ZN2v87Isolate7IsInUseEv");
    if (is_in_use)
        current_isolate = __extension__(current_isolate_fn *)
            dlsym(RTLD_DEFAULT, "_ZN2v87Isolate13TryGetCurrentEv");
    if (!current_isolate)
        dlerror(); /* the program must not take our failure for its own */
}

/* An isolate that is being disposed of is its thread's current one, though nobody has entered it.
 */
bool v8_has_begun_to_end(void)
{
    static _Thread_local void *ending __attribute__((tls_model("initial-exec")));
    void *isolate = current_isolate ? current_isolate() : NULL;
    if (isolate && isolate == ending)
        return false;
    ending = isolate && !is_in_use(isolate) ? isolate : NULL;
    return ending;
}
