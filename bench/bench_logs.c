/* Reading HotSpot's hex logs, beside a tool that merely counts their words. */
#include "measure.h"

static void compare(const char *label, const char *file)
{
    const char *log = corpus_file(file);
    struct contender contenders[] = {
        command("wc -w", format("wc -w %s", log)),
        command("jitdis list", format("jitdis list %s", log)),
        command("jitdis -m NAME", format("jitdis -m String::hashCode %s", log)),
        command("jitdis -j1", format("jitdis -j1 %s", log)),
        command("jitdis filter", format("jitdis filter %s", log)),
    };
    race(contenders, JD_COUNT(contenders));
    for (size_t i = 1; i < JD_COUNT(contenders); i++)
        print_ratio(label, &contenders[i], &contenders[0], i == 1);
}

int main(void)
{
    enter_workplace();
    print_heading("HotSpot's hex logs, beside wc -w");
    compare("JDK 17, x86-64", "hotspot/medium-jdk17-x86_64.log.zst");
    compare("JDK 25, x86-64", "hotspot/medium-jdk25-x86_64.log.zst");
    compare("JDK 17, AArch64", "hotspot/medium-jdk17-aarch64.log.zst");
    compare("JDK 17, s390x", "hotspot/medium-jdk17-s390x.log.zst");
    return 0;
}
