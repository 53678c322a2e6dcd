/* What roles cost: the listing beside that of a build without them, which JITDIS_WITHOUT_ROLES
 * names. */
#include <stdlib.h>

#include "measure.h"

int main(void)
{
    static const char *const files[] = {"large/tsc-x64.dump.zst", "large/tsc-a64.dump.zst",
                                        "hotspot/medium-jdk17-x86_64.log.zst"};
    const char *other = getenv("JITDIS_WITHOUT_ROLES");
    if (!other)
        return 0;
    enter_workplace();
    print_heading("Listing with roles, beside a build without");
    for (size_t i = 0; i < JD_COUNT(files); i++) {
        const char *path = corpus_file(files[i]);
        struct contender contenders[] = {command("jitdis", format("jitdis -j1 %s", path)),
                                         command("without", format("%s -j1 %s", other, path))};
        race(contenders, JD_COUNT(contenders));
        print_ratio(files[i], &contenders[0], &contenders[1], 1 / 1.15);
    }
    return 0;
}
