#include "capture/live/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "capture/recording_write.h"

#define NAME ".spool"

struct jd_spool jd_spool_create(const struct jitdis_recording *recording)
{
    int fd = jd_recording_open(recording, NAME, O_RDWR | O_CREAT | O_EXCL);
    struct jd_spool spool = {fd, 0, fd < 0 ? errno : 0};
    unlinkat(jd_recording_folder(recording), NAME, 0);
    return spool;
}

bool jd_spool_write(void *user, const char *bytes, size_t size)
{
    struct jd_spool *spool = user;
    for (size_t done = 0; done < size;) {
        ssize_t part = pwrite(spool->fd, bytes + done, size - done, (off_t)(spool->size + done));
        if (part < 0) {
            spool->error_number = spool->error_number ? spool->error_number : errno;
            return false;
        }
        done += (size_t)part;
    }
    spool->size += size;
    return true;
}

bool jd_read_at(int fd, uint64_t offset, void *out, size_t size)
{
    return pread(fd, out, size, (off_t)offset) == (ssize_t)size;
}
