/* HexCodeFile, read and written. */
#include "support.h"

#define LOG "$SOURCE/tests/data/hotspot-x86-64.log"
/* A return, padding, two table entries of either size that lead to +0x18 and +0x19, and those. */
#define HEAD "<<<HexCodeFile Platform AMD64 64 <||@\nHexCode 1000 "
#define OFFSETS HEAD "c39090909090909010000000110000009090909090909090c3c3 <||@\n"
#define PAIRS HEAD "c39090909090909007000000100000000900000011000000c3c3 <||@\n"
#define END " <||@ HexCodeFile>>>"

static struct run show(const char *text, const char *options)
{
    write_file("a.cfg", text, strlen(text));
    return run("jitdis %s a.cfg", options);
}

static void every_kind_of_section_is_read(void **state)
{
    static const char *const rows[][2] = {
        {OFFSETS "JumpTable 8 4 -1 0" END, "case 0: 0x1019"},
        {OFFSETS "JumpTable 8 OFFSET 3 4" END, "case 3: 0x1018"},
        {OFFSETS "JumpTable 8 OFFSET_ONLY 3 4" END, "case 4: 0x1019"},
        {PAIRS "JumpTable 8 8 0 1" END, "case 7: 0x1018"},
        {PAIRS "JumpTable 8 KEY2_OFFSET 0 1" END, "case 9: 0x1019"},
        {PAIRS "JumpTable 8 VALUE_AND_OFFSET 0 1" END, "case 9: 0x1019"},
        {PAIRS "LookupTable 8 2 4 4" END, "case 9: 0x1019"},
        {OFFSETS "OperandComment 0 beside" END, "\"comment\":\"beside\""},
        {OFFSETS "Comment 0 {Stub<monitorexit(Object)>@0x7f00:x}" END, "\"symbol\":\"monitorexit("},
        {"<<<HexCodeFile Platform AARCH64 64 <||@ HexCode 0 C0035FD6" END, "\"text\":\"ret\""},
        {"<<<HexCodeFile Platform riscv64 64 <||@ <||@ HexCode 0 8280" END, "\"text\":\"ret\""},
        {HEAD END, "\"size\":0"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct run got = show(rows[i][0], "--format json");
        assert_string_equal(got.err, "");
        assert_contains(got.out, rows[i][1]);
    }
    assert_contains(
        show(HEAD "c3 <||@ Comment 0 one\ntwo<||@ three <||@ Comment 1 end" END, "").out,
        "  ; one\n  ; two<||@ three\n  0x1000  ret\n  ; end\n");
}

static void a_block_takes_its_name_from_the_cfg(void **state)
{
    struct run got = show("begin_compilation\n  name \" x\"\n"
                          "  method \"HotSpotCompilation-78[K.f(float[], int)]\"\nend_compilation\n"
                          "begin_cfg\n  name \"After code installation\"\nend_cfg\n"
                          "begin_nmethod\n  " HEAD "c3" END " <|@\nend_nmethod\n",
                          "-m K.f");
    assert_contains(got.out, "K.f(float[], int)  installed  x86-64  0x1000  1 byte\n");
    assert_string_equal(output_of("sed 's/^/2024-03-05T10:15:30Z /; s/$/\\r/' a.cfg | jitdis"),
                        got.out);
    assert_contains(output_of("tr a-z A-Z <a.cfg | jitdis"),
                    "K.F(FLOAT[], INT)  installed  x86-64  0x1000");
}

static void a_fault_is_pointed_at_and_the_other_blocks_are_read(void **state)
{
    static const struct {
        const char *block, *message;
        size_t methods;
    } rows[] = {
        {HEAD "c3xy" END,
         "a.cfg: line 3, column 16: not a hex digit\n  HexCode 1000 c3xy <||@ \n                 ^",
         1},
        {HEAD "c3c" END, "line 3, column 16: the code has an odd number", 1},
        {HEAD "c3 <||@ HexCode 0 c3" END, "a second HexCode", 1},
        {"<<<HexCodeFile\nPlatform sparc 64" END, "line 3, column 10: not an instruction set", 1},
        {"<<<HexCodeFile\nComment 0 early" END, "must come first", 1},
        {HEAD "c3 <||@\n  Remark 0" END, "line 4, column 3: not a kind of section", 2},
        {HEAD "c3 <||@\nComment x" END, "line 4, column 9: expected a position", 2},
        {OFFSETS "JumpTable 8 4 0 2000000000" END, "does not lie within the code", 2},
        {OFFSETS "JumpTable 8 5 0 1" END, "expected the entry format", 2},
        {OFFSETS "JumpTable 8 4 1 0" END, "expected the highest case", 2},
        {HEAD "c3c3c", "cut off", 2},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct run got = show(format("text\n%s\n" HEAD "90" END, rows[i].block), "--format json");
        assert_contains(got.err, rows[i].message);
        assert_int_equal(count_of(got.out, "\n"), rows[i].methods);
        assert_contains(got.out, "\"code\":\"90\"");
    }
}

static void a_note_of_ours_cannot_hold_what_other_formats_refuse(void **state)
{
    assert_lacks(show(HEAD "c3 <||@ Comment 0 jitdis.note 0x0 -" END, "--format json").out,
                 "notes");
    char *frames = output_of("yes -- '- - 0x1 0x0 0x0' | head -n 1025");
    assert_contains(show(format(HEAD "c3 <||@ Comment 0 jitdis.note 0x2 - %s" END, frames), "").err,
                    "a malformed comment");
    assert_string_equal(
        show(format(HEAD "c3 <||@ Comment 0 jitdis.note 0x2 - %s" END, strchr(frames, '\n')), "")
            .err,
        "");
}

static void written_and_read_again_it_is_the_same_method(void **state)
{
    static const char block[] = PAIRS
        "JumpTable 8 8 0 1 <||@ Comment 0 a<||@b \"%41\" \xc3\xa9\n  two <||@ "
        "Comment 1 tab\there <||@ Comment 99 far <||@ OperandComment 24 {DataSection[0x0]}" END;
    write_file("a.cfg", block, sizeof block - 1);
    output_of("sed 's/java.lang.Arithmetic/ <||@ HexCodeFile>>> <|@ /' " LOG " >b.log");
    static const char *const files[] = {"a.cfg", "b.log", LOG};
    for (size_t i = 0; i < JD_COUNT(files); i++) {
        output_of("jitdis --format hcf -o again.hcf %s", files[i]);
        assert_string_equal(output_of("jitdis again.hcf"), output_of("jitdis %s", files[i]));
        /* A HexCodeFile has each note at its instruction, where a log gives a range. */
        const char *cut = "sed -E 's/,\"(relocations|frames|notes)\":.*(,\"items\":)/\\2/'";
        assert_string_equal(output_of("jitdis --format json again.hcf | %s", cut),
                            output_of("jitdis --format json %s | %s", files[i], cut));
    }
    assert_contains(output_of("jitdis --format hcf a.cfg"),
                    "<<<HexCodeFile\nPlatform AMD64 64  <||@\nHexCode 1000 c3909090909090900700000"
                    "0100000000900000011000000c3c3  <||@\nJumpTable 8 8 0 1  <||@\n");
}

TEST_MAIN(TEST(every_kind_of_section_is_read), TEST(a_block_takes_its_name_from_the_cfg),
          TEST(a_fault_is_pointed_at_and_the_other_blocks_are_read),
          TEST(a_note_of_ours_cannot_hold_what_other_formats_refuse),
          TEST(written_and_read_again_it_is_the_same_method))
