/* Every text that an input can hold, through every way of printing it. */
#include "base/utf8.h"
#include "support.h"

/* What a terminal, JSON, printf, Markdown, HTML and HexCodeFile would each act on, as JSON. */
#define TEXT                                                                                       \
    "\"marker\\u001b[2J\\u0007\\u009b\\u202e\\r\\\"%n\\n```\\n</script><b>|<||@ HexCodeFile>>>\""
#define RAW_TEXT "marker\x07\xc2\x9b\xff\"<b>"

/* add eax, N; call; inc eax; jne; mov rax, [rax]; ret */
static char *method(unsigned number, const char *address, const char *more)
{
    static const char members[] =
        "\"name\":" TEXT ",\"signature\":" TEXT ",\"tier\":" TEXT ",\"arch\":\"x86-64\","
        "\"symbols\":[{\"address\":\"0x7f0000002000\",\"name\":" TEXT "}],"
        "\"frames\":[{\"function\":" TEXT ",\"file\":" TEXT ",\"line\":1}],"
        "\"notes\":[{\"offset\":0,\"frame\":0},{\"offset\":10,\"text\":" TEXT "},"
        "{\"offset\":10,\"kind\":\"operand\",\"text\":" TEXT "},{\"offset\":99,\"text\":" TEXT "}],"
        "\"entries\":[{\"offset\":10,\"name\":" TEXT "}],"
        "\"relocations\":[{\"offset\":10,\"kind\":" TEXT ",\"symbol\":" TEXT "}],"
        "\"tables\":[{\"title\":" TEXT ",\"columns\":[" TEXT "],"
        "\"rows\":[{\"offset\":10,\"cells\":[" TEXT "]}]}]";
    return format("{\"code\":\"05%02x000000e8f60f0000ffc075fc488b00c3\",\"address\":\"%s\",%s%s}\n",
                  number, address, members, more);
}

static void write_inputs(void)
{
    static const char crash[] =
        ",\"crash\":{\"pc\":\"0x7f000000500e\",\"signal\":" TEXT ",\"frame\":" TEXT
        ",\"window\":true,\"context\":[{\"name\":" TEXT ",\"value\":1}]}";
    static const char samples[] = "a 7/7 1.0: 1 c: 7f000000100a f (x)\n"
                                  "a 7/7 1.0: 1 c: 7f000000500e f (x)\n"
                                  "a 7/7 1.0: 1 c: 7f000000900a " RAW_TEXT " (/" RAW_TEXT ".so)\n"
                                  "a 7/7 1.0: 1 " RAW_TEXT ": 7f000000100a f (x)\n";
    const char *old =
        format("%s%s", method(1, "0x7f0000001000", ""), method(1, "0x7f0000005000", crash));
    const char *new = method(2, "0x7f0000001000", "");
    write_file("old", old, strlen(old));
    write_file("new", new, strlen(new));
    write_file("samples", samples, sizeof samples - 1);
}

static bool is_only_text(const char *text)
{
    for (size_t left = strlen(text), size; left > 0; text += size, left -= size) {
        uint32_t code;
        size = jd_utf8_decode(text, left, &code);
        if (code != '\n' && !jd_is_printable(code))
            return false;
    }
    return true;
}

static const char *check(const char *arguments)
{
    struct run result = run("jitdis %s", arguments);
    /* The page's own script is no input's. */
    const char *body = strstr(result.out, "</head>"), *out = body ? body : result.out;
    if (result.status > 1 || !strstr(out, "marker") || !is_only_text(out) ||
        !is_only_text(result.err))
        FAIL("%s: status %d\n%s%s", arguments, result.status, out, result.err);
    return out;
}

static void text_stays_text(void **state)
{
    static const char *const commands[] = {"old --profile samples", "diff old new",
                                           "diff -y -u old new", "hot old --profile samples",
                                           "hot --summary old --profile samples"};
    write_inputs();
    for (size_t i = 0; i < JD_COUNT(commands); i++) {
        check(commands[i]);
        json_lines(check(format("%s --format json", commands[i])));
        assert_lacks(check(format("%s --format html", commands[i])), "<b>");
    }
    check("list old");
    json_lines(check("list old --format json"));

    const char *markdown = check("diff old new --format markdown");
    assert_int_equal(count_of(markdown, "\n```"), 2);
    assert_lacks(strstr(markdown, "\n```\n"), "<b>");
    assert_int_equal(count_of(check("old --format hcf | tee old.hcf"), "HexCodeFile>>>"), 2);
    check("old.hcf");
    check("filter old.hcf");
}

TEST_MAIN(TEST(text_stays_text))
