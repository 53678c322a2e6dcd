/* Roles against the runtimes' own account, on real programs: javac, and the JavaScript parser that
 * Node carries. docs/roles.md has the method and the figures, which this prints.
 *
 * JITDIS_JAVAC (with any -J options) and JITDIS_NODE name other releases or collectors.
 * JITDIS_JAVA_METHODS, JITDIS_JAVA_SOURCES and JITDIS_SCRIPT name other programs. */
#include <stdlib.h>
#include <string.h>

#include "role_score.h"

static const char *from_environment(const char *name, const char *otherwise)
{
    return getenv(name) ? getenv(name) : otherwise;
}

static void hotspot_agrees(void **state)
{
    write_file("A.java", "class A {}", strlen("class A {}"));
    output_of("%s -J-Xbatch -J-XX:CompileThresholdScaling=0.1 -J-XX:+UnlockDiagnosticVMOptions "
              "-J-XX:CompileCommand=quiet '-J-XX:CompileCommand=print,%s' -J-XX:+LogCompilation "
              "-J-XX:LogFile=log.xml -J-XX:CICompilerCount=2 -d . %s > listing.txt 2>&1",
              from_environment("JITDIS_JAVAC", "javac -J-XX:+UseG1GC"),
              from_environment("JITDIS_JAVA_METHODS", "java.util.*::*"),
              from_environment("JITDIS_JAVA_SOURCES", "A.java"));
    struct role_scores scores = {0};
    score_hotspot(&scores, "log.xml", json_lines(output_of("jitdis listing.txt --format json")));
    require_scores(&scores, "HotSpot", 200, 90);
}

static void v8_agrees(void **state)
{
    static const char program[] =
        "const acorn = require('internal/deps/acorn/acorn/dist/acorn');\n"
        "const sources = Object.values(process.binding('natives')).filter(s => typeof s == "
        "'string');\n"
        "for (const source of sources.slice(0, 60))\n"
        "  try { acorn.parse(source, {ecmaVersion: 'latest'}); } catch {}\n";
    write_file("parse.js", program, strlen(program));
    output_of("%s --expose-internals --perf-prof --no-concurrent-recompilation --print-opt-code "
              "--print-maglev-code "
              "%s > listing.txt 2> errors.txt",
              from_environment("JITDIS_NODE", "node"),
              from_environment("JITDIS_SCRIPT", "parse.js"));
    struct role_scores scores = {0};
    score_v8(&scores, (char *)read_file("listing.txt").at,
             json_lines(output_of("jitdis jit-*.dump --format json -m 'JS:*[*+]*'")));
    require_scores(&scores, "V8", 500, 90);
}

TEST_MAIN(TEST(hotspot_agrees), TEST(v8_agrees))
