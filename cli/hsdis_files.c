#include "hsdis_files.h"

#include <ctype.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hsdis.h"

struct path path_format(const char *format, ...)
{
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(path.text, sizeof path.text, format, arguments) >= sizeof path.text)
        path.text[0] = '\0';
    va_end(arguments);
    return path;
}

struct path path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    return path_format("%.*s", slash ? (int)(slash - path) : 0, path);
}

struct path path_resolve(const char *path)
{
    struct path resolved;
    if (!realpath(path, resolved.text))
        resolved.text[0] = '\0';
    return resolved;
}

struct path path_match(const char *folder, const char *pattern)
{
    struct path literal = {""}, found = {""};
    for (size_t size = 0; *folder && size + 2 < sizeof literal.text; folder++) {
        if (strchr("*?[\\", *folder))
            literal.text[size++] = '\\';
        literal.text[size++] = *folder;
    }
    glob_t matches = {0};
    if (glob(path_format("%s/%s", literal.text, pattern).text, GLOB_BRACE, NULL, &matches) == 0)
        found = path_resolve(matches.gl_pathv[0]);
    globfree(&matches);
    return found;
}

struct path path_search(const char **list, const char *name)
{
    while (*list && **list) {
        int size = (int)strcspn(*list, ":");
        struct path path = path_format("%.*s/%s", size ? size : 1, size ? *list : ".", name);
        *list += size + ((*list)[size] != '\0');
        struct stat status;
        if (stat(path.text, &status) == 0 && S_ISREG(status.st_mode))
            return path;
    }
    return (struct path){""};
}

bool path_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

struct contents contents_map(const char *path)
{
    struct contents contents = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return contents;
    struct stat status;
    if (fstat(fd, &status) == 0) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (bytes != MAP_FAILED)
            contents = (struct contents){bytes, (size_t)status.st_size};
    }
    close(fd);
    return contents;
}

void contents_unmap(struct contents contents)
{
    if (contents.bytes)
        munmap((void *)contents.bytes, contents.size);
}

bool file_contains(const char *path, const char *bytes, size_t size)
{
    struct contents contents = contents_map(path);
    bool is_there = contents.bytes && memmem(contents.bytes, contents.size, bytes, size);
    contents_unmap(contents);
    return is_there;
}

bool files_are_equal(const char *one, const char *other)
{
    struct contents left = contents_map(one), right = contents_map(other);
    bool are_equal = left.bytes && right.bytes && left.size == right.size &&
                     memcmp(left.bytes, right.bytes, left.size) == 0;
    contents_unmap(left);
    contents_unmap(right);
    return are_equal;
}

bool is_our_plugin(const char *path)
{
    return file_contains(path, HSDIS_SIGNATURE, strlen(HSDIS_SIGNATURE));
}

/* NULL unless it is an ELF file. */
static const char *cpu_of(const char *path)
{
    static const struct {
        unsigned machine;
        enum jitdis_arch arch;
    } cpus[] = {
        {EM_X86_64, JITDIS_ARCH_X86_64},   {EM_386, JITDIS_ARCH_X86},
        {EM_AARCH64, JITDIS_ARCH_AARCH64}, {EM_ARM, JITDIS_ARCH_ARM},
        {EM_RISCV, JITDIS_ARCH_RISCV64},   {EM_PPC64, JITDIS_ARCH_PPC64LE},
        {EM_S390, JITDIS_ARCH_S390X},      {EM_LOONGARCH, JITDIS_ARCH_LOONGARCH64},
    };
    struct contents contents = contents_map(path);
    const char *name = NULL;
    if (contents.size >= sizeof(Elf32_Ehdr) && memcmp(contents.bytes, ELFMAG, SELFMAG) == 0) {
        const Elf32_Ehdr *header = (const void *)contents.bytes;
        unsigned machine = header->e_ident[EI_DATA] == ELFDATA2MSB
                               ? __builtin_bswap16(header->e_machine)
                               : header->e_machine;
        name = "an unknown CPU";
        for (size_t i = 0; i < CLI_COUNT(cpus); i++)
            if (cpus[i].machine == machine)
                name = jitdis_arch_name(cpus[i].arch);
    }
    contents_unmap(contents);
    return name;
}

bool is_for_other_cpu(const char *path, const char **its_cpu, const char **our_cpu)
{
    *its_cpu = cpu_of(path);
    *our_cpu = jitdis_arch_name(HSDIS_ARCH);
    return *its_cpu && strcmp(*its_cpu, *our_cpu) != 0;
}

void say(const char *format, ...)
{
    char line[3 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        *at = iscntrl((unsigned char)*at) ? '?' : *at;
    puts(line);
    fflush(stdout); /* in order with standard error, and before a fork */
}
