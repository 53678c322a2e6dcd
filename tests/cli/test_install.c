/* What "cmake --install" and CPack give, used from outside the source and build folders. */
#include "jdk_copy.h"
#include "support.h"

#define EXAMPLE "\"$SOURCE\"/examples/node.dump"

static const char counter[] =
    "#include <jitdis.h>\n#include <stdio.h>\n#include <string.h>\n"
    "static bool put(void *file, const char *bytes, size_t size)\n"
    "{ return fwrite(bytes, 1, size, (FILE *)file) == size; }\n"
    "int main(int argc, char **argv) {\n"
    "    struct jitdis_source *source; struct jitdis_method *method; struct jitdis_printer "
    "*printer;\n"
    "    struct jitdis_sink sink = {put, stdout};\n"
    "    return jitdis_source_open(argv[argc - 1], NULL, NULL, &source) ||\n"
    "           jitdis_source_next(source, NULL, &method) ||\n"
    "           jitdis_printer_create(NULL, sink, NULL, &printer) || jitdis_print(printer, method, "
    "NULL);\n"
    "}\n";

/* Once, and then moved: nothing may depend on the prefix that it was installed under. */
static void install(void)
{
    output_of("test -d prefix || { cmake --install \"$BUILD\" --prefix first > /dev/null && mv "
              "first prefix; }");
    write_file("list.c", counter, strlen(counter));
}

static void assert_lists_first_method(const char *command)
{
    assert_string_equal(output_of("%s " EXAMPLE, command), output_of("jitdis -m :+count " EXAMPLE));
}

static void programs_build_with_pkg_config_alone(void **state)
{
    static const char environment[] =
        "export PKG_CONFIG_PATH=$(echo \"$PWD\"/prefix/lib*/pkgconfig) "
        "LD_LIBRARY_PATH=$(echo \"$PWD\"/prefix/lib*);";
    install();
    assert_lists_first_method(
        format("%s cc list.c $(pkg-config --cflags --libs jitdis) && ./a.out", environment));
    assert_contains(output_of("llvm-readelf -d a.out"), "[libjitdis.so.0]");
    assert_lists_first_method(format(
        "%s c++ -x c++ list.c $(pkg-config --cflags --libs jitdis) && ./a.out", environment));
    assert_lists_first_method(format("%s cc list.c $(pkg-config --cflags --static --libs jitdis | "
                                     "sed s/-ljitdis/-l:libjitdis.a/) && ./a.out",
                                     environment));
    assert_lacks(output_of("llvm-readelf -d a.out"), "jitdis");
    output_of(
        "%s for example in prefix/share/doc/jitdis/examples/*.c; do test -f $example || continue; "
        "cc $example $(pkg-config --cflags --libs jitdis) && ./a.out | grep -q ret || exit 1; done",
        environment);
}

static void a_cmake_project_finds_both_libraries(void **state)
{
    static const char lists[] =
        "cmake_minimum_required(VERSION 3.16)\nproject(user C)\nfind_package(jitdis 0.1 REQUIRED)\n"
        "add_executable(dynamic list.c)\ntarget_link_libraries(dynamic jitdis::jitdis)\n"
        "add_executable(whole list.c)\ntarget_link_libraries(whole jitdis::static)\n";
    install();
    write_file("CMakeLists.txt", lists, strlen(lists));
    output_of("cmake -G Ninja -B user -DCMAKE_PREFIX_PATH=\"$PWD\"/prefix && cmake --build user");
    assert_lists_first_method("user/dynamic");
    assert_lists_first_method("user/whole");
    assert_lacks(output_of("llvm-readelf -d user/whole"), "jitdis");
}

static void the_libraries_show_only_our_names(void **state)
{
    install();
    static const char *const commands[] = {
        "llvm-nm -j -D --defined-only prefix/lib*/libjitdis.so",
        "llvm-nm -j -g --defined-only prefix/lib*/libjitdis.a | grep -v '^$\\|:$'"};
    for (size_t i = 0; i < JD_COUNT(commands); i++) {
        const char *names = format("\n%s", output_of("%s", commands[i]));
        assert_true(count_of(names, "\n") > 20);
        assert_int_equal(count_of(names, "\njitdis_") + count_of(names, "\nJITDIS_") + 1,
                         count_of(names, "\n"));
    }
}

/* With clashing symbols, LLVM aborts as its options are registered twice. */
static void the_library_works_beside_another_llvm(void **state)
{
    install();
    output_of("cc -Iprefix/include list.c -Lprefix/lib -ljitdis -o shared && "
              "cc -Iprefix/include list.c prefix/lib/libjitdis.a $(sed -n s/Libs.private://p "
              "prefix/lib/pkgconfig/jitdis.pc) -rdynamic -o static");
    static const char *const programs[] = {"shared", "static"};
    for (size_t i = 0; i < JD_COUNT(programs); i++)
        assert_lists_first_method(format(
            "LD_LIBRARY_PATH=prefix/lib LD_PRELOAD=$(llvm-config --link-shared --libfiles) ./%s",
            programs[i]));
}

static void the_manual_and_the_completions_know_the_options(void **state)
{
    install();
    struct run manual = run("groff -man -Tascii -P-cbou -ww prefix/share/man/man1/jitdis.1");
    assert_string_equal(manual.err, "");
    assert_contains(manual.out, "--side-by-side");
    static const char *const rows[][2] = {
        {"jitdis di", "diff\n"},
        {"jitdis diff --si", "--side-by-side\n"},
        {"jitdis --arch pp", "ppc64le ppc64\n"},
        {"jitdis hsdis i", "install\n"},
        {"jitdis --bytes x", "\n"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++)
        assert_string_equal(
            output_of(
                "bash -c '. prefix/share/bash-completion/completions/jitdis; COMP_WORDS=(%s); "
                "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _jitdis; echo ${COMPREPLY[@]}'",
                rows[i][0]),
            rows[i][1]);
}

static void the_packages_hold_a_command_that_finds_its_plug_in(void **state)
{
    output_of(
        "cpack --config \"$BUILD\"/CPackConfig.cmake -B packages && "
        "dpkg-deb -x packages/jitdis_*.deb deb && mkdir tar && tar -C tar --strip-components=1 -xf "
        "packages/jitdis-[0-9]*.tar.gz");
    assert_contains(output_of("dpkg-deb -f packages/jitdis_*.deb Depends"), "libdw1");
    assert_lacks(output_of("dpkg-deb -f packages/jitdis_*.deb Depends"), "llvm");
    assert_lacks(output_of("find deb tar"), "jitdis.h");
    assert_contains(output_of("dpkg-deb -c packages/jitdis-dev_*.deb"), "include/jitdis.h");
    /* Only the libraries of C and C++ may come from this machine. */
    assert_string_equal(run("ldd tar/bin/jitdis tar/lib/libjitdis.so.0 | grep '=>' | grep -Ev "
                            "'tar/|lib(c|m|gcc_s|stdc..)[.]so'")
                            .out,
                        "");
    assert_contains(output_of("ldd tar/bin/jitdis"), "bundled/libelf");
    static const char *const commands[] = {"deb/usr/bin/jitdis", "tar/bin/jitdis"};
    for (size_t i = 0; i < JD_COUNT(commands); i++) {
        assert_lists_first_method(format("%s -m :+count", commands[i]));
        const char *jdk = format("jdk%zu", i);
        copy_jdk(jdk);
        output_of("%s hsdis install --java-home %s", commands[i], jdk);
    }
}

/* A sanitizer's build is not for installing. */
#ifdef SANITIZED
#define IS_INSTALLABLE false
#else
#define IS_INSTALLABLE true
#endif

TEST_MAIN_IF(IS_INSTALLABLE, TEST(programs_build_with_pkg_config_alone),
             TEST(a_cmake_project_finds_both_libraries), TEST(the_libraries_show_only_our_names),
             TEST(the_library_works_beside_another_llvm),
             TEST(the_manual_and_the_completions_know_the_options),
             TEST(the_packages_hold_a_command_that_finds_its_plug_in))
