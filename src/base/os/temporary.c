#include "base/os/temporary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

const char *jd_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

FILE *jd_open_temporary(void)
{
    char *path;
    if (asprintf(&path, "%s/jitdis-XXXXXX", jd_temporary_folder()) < 0)
        return NULL;
    int fd = mkostemp(path, O_CLOEXEC);
    FILE *file = fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w") : NULL;
    if (fd >= 0 && !file)
        close(fd);
    free(path);
    return file;
}
