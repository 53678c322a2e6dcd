/* The jar that stands in for hcfdis, called by reflection as Graal calls it. */
#include "support.h"

static const char caller[] =
    "public class Caller { public static void main(String[] a) throws Exception {\n"
    "    String text = java.nio.file.Files.readString(java.nio.file.Path.of(a[0]));\n"
    "    System.out.print(Class.forName(\"com.oracle.max.hcfdis.HexCodeFileDis\")\n"
    "        .getDeclaredMethod(\"processEmbeddedString\", String.class).invoke(null, text));\n"
    "} }\n";

static void embedded_code_is_decoded_and_the_rest_is_kept(void **state)
{
    write_file("Caller.java", caller, strlen(caller));
    output_of(
        "javac Caller.java && { echo before; jitdis --format hcf \"$SOURCE\"/examples/node.dump;"
        " seq 50000; } > code && echo 'no code' > plain");
    const char *java = "java -cp \"$BUILD\"/jitdis-hcfdis.jar:. Caller";
    char *decoded = output_of("%s code", java);
    assert_contains(decoded, "push");
    assert_contains(decoded, "\n50000\n");
    assert_string_equal(decoded, output_of("jitdis filter code"));
    assert_string_equal(output_of("%s plain", java), "no code\n");
}

TEST_MAIN(TEST(embedded_code_is_decoded_and_the_rest_is_kept))
