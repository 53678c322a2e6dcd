/* The text of perf script. */
#include "fuzz.h"
#include "jitdis/profile.h"

static bool discard(void *user, const char *bytes, size_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jitdis_open_options options = {sizeof options, .warn = check_message};
    struct jitdis_profile *profile;
    PROMISE(jitdis_profile_create(NULL, &profile) == JITDIS_OK);
    if (jitdis_profile_add_samples(profile, as_file(data, size), NULL, &options, NULL) ==
            JITDIS_OK &&
        jitdis_profile_finish(profile, &options, NULL) == JITDIS_OK) {
        struct jitdis_hot_options all_views = {sizeof all_views,
                                               .views = 2 * JITDIS_HOT_STACKS - 1};
        struct jitdis_hot *hot;
        options.profile = profile;
        PROMISE(jitdis_hot_create(NULL, 0, &options, &all_views, NULL, &hot) == JITDIS_OK);
        uint64_t sum = 0;
        for (size_t i = 0; i < hot->share_count; i++)
            sum += hot->shares[i].samples;
        PROMISE(sum == hot->samples);
        for (size_t view = 0; view < JITDIS_VIEW_COUNT; view++) {
            sum = 0;
            for (size_t i = 0; i < hot->views[view].row_count; i++)
                sum += hot->views[view].rows[i].samples;
            PROMISE(sum == (view != JITDIS_BY_CALLER || hot->has_callers ? hot->samples : 0));
        }
        PROMISE(jitdis_hot_print(hot, NULL, 3, 80, (struct jitdis_sink){discard}, NULL) ==
                JITDIS_OK);
        jitdis_hot_destroy(hot);
    }
    jitdis_profile_destroy(profile);
    return 0;
}
