/* "install" and "remove". Files are only ever renamed into place, since a running JVM may have the
 * old one mapped, and nothing but our own plug-in is ever deleted. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hsdis.h"
#include "hsdis/actions.h"

/* Someone else's plug-in waits under this name for "remove". */
#define KEPT_SUFFIX ".before-jitdis"
/* An earlier one of ours, until the new one has been proven. */
#define OUTDATED_SUFFIX ".outdated"

static struct path first_taken_place(const struct jdk *jdk)
{
    for (size_t i = 0; i < JDK_PLACE_COUNT; i++)
        if (path_is_taken(jdk->places[i].text))
            return jdk->places[i];
    return (struct path){""};
}

static bool move(const char *from, const char *to)
{
    errno = EEXIST;
    if (!path_is_taken(to) && rename(from, to) == 0)
        return true;
    cli_complain("cannot rename %s to %s: %s", from, to, strerror(errno));
    return false;
}

/* Whoever can run the JVM must be able to read it, whatever the installer's umask. */
static bool copy(const char *from, const char *to)
{
    mode_t mask = umask(S_IWGRP | S_IWOTH);
    bool is_copied = file_copy(from, to);
    umask(mask);
    return is_copied;
}

/* Empties every place. Says in `moved` where each file went, also if it fails halfway. */
static bool set_aside(const struct jdk *jdk, struct path moved[JDK_PLACE_COUNT])
{
    for (size_t i = 0; i < JDK_PLACE_COUNT; i++) {
        const char *place = jdk->places[i].text;
        if (!path_is_taken(place))
            continue;
        struct path aside =
            path_format("%s%s", place, is_our_plugin(place) ? OUTDATED_SUFFIX : KEPT_SUFFIX);
        if (is_our_plugin(aside.text))
            unlink(aside.text); /* an installation that was interrupted left it */
        if (!move(place, aside.text))
            return false;
        moved[i] = aside;
    }
    return true;
}

static int put_in_place(const struct jdk *jdk, const char *plugin)
{
    const char *target = jdk->places[JDK_PLACE_COUNT - 1].text;
    struct path moved[JDK_PLACE_COUNT] = {0};
    bool is_copied = set_aside(jdk, moved) && copy(plugin, target);
    bool is_proven = is_copied && jdk_prove(jdk, NULL);
    if (is_copied && !is_proven)
        unlink(target);

    bool is_as_before = true;
    for (size_t i = 0; i < JDK_PLACE_COUNT; i++) {
        if (!*moved[i].text)
            continue;
        if (!is_proven)
            is_as_before &= move(moved[i].text, jdk->places[i].text);
        else if (is_our_plugin(moved[i].text))
            unlink(moved[i].text);
        else
            cli_say("Kept the other plug-in as %s; \"jitdis hsdis remove\" puts it back.",
                    moved[i].text);
    }
    if (is_proven)
        cli_say("Installed %s; %s loads it.", target, jdk->java.text);
    else if (is_as_before)
        cli_complain("nothing was installed");
    return is_proven ? CLI_SUCCESS : CLI_TROUBLE;
}

static void say_export_line(const char *folder)
{
    char quoted[4 * PATH_MAX], *end = quoted;
    for (; *folder; folder++)
        end = *folder == '\'' ? mempcpy(end, "'\\''", 4) : mempcpy(end, folder, 1);
    *end = '\0';
    cli_say("export LD_LIBRARY_PATH='%s'\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"", quoted);
}

static int offer_library_path(const struct jdk *jdk, const char *plugin, const char *closed_folder)
{
    struct path obstacle = first_taken_place(jdk);
    if (*obstacle.text) {
        cli_complain("%s is read-only, and the JVM prefers %s to any plug-in on LD_LIBRARY_PATH; "
                     "run this as the JDK's owner",
                     closed_folder, obstacle.text);
        return CLI_TROUBLE;
    }
    struct path folder = path_parent(plugin);
    if (!jdk_prove(jdk, folder.text))
        return CLI_TROUBLE;
    cli_say("# %s is read-only. With this line, %s loads the plug-in:", closed_folder,
            jdk->java.text);
    say_export_line(folder.text);
    return CLI_SUCCESS;
}

int hsdis_install(const struct jdk *jdk, bool replaces_others)
{
    struct path plugin = path_of_plugin(HSDIS_FILE);
    if (!*plugin.text)
        return CLI_TROUBLE;
    struct path present = first_taken_place(jdk);
    if (files_are_equal(present.text, plugin.text)) {
        if (!jdk_prove(jdk, NULL))
            return CLI_TROUBLE;
        cli_say("%s is already installed; %s loads it.", present.text, jdk->java.text);
        return CLI_SUCCESS;
    }
    const char *other = jdk_other_plugin(jdk);
    if (other && !replaces_others) {
        cli_complain("%s is not the plug-in of jitdis, and is left as it is; \"jitdis hsdis "
                     "check\" tries it, and \"jitdis hsdis install --force\" sets it aside",
                     other);
        return CLI_TROUBLE;
    }

    struct path folder = path_parent(jdk->places[JDK_PLACE_COUNT - 1].text);
    return access(folder.text, W_OK) == 0 ? put_in_place(jdk, plugin.text)
                                          : offer_library_path(jdk, plugin.text, folder.text);
}

int hsdis_remove(const struct jdk *jdk)
{
    bool has_changed = false;
    for (size_t i = 0; i < JDK_PLACE_COUNT; i++) {
        const char *place = jdk->places[i].text;
        if (!is_our_plugin(place))
            continue;
        if (unlink(place) != 0) {
            cli_complain("cannot remove %s: %s; run this as the JDK's owner", place,
                         strerror(errno));
            return CLI_TROUBLE;
        }
        cli_say("Removed %s.", place);
        has_changed = true;
    }
    for (size_t i = 0; i < JDK_PLACE_COUNT; i++) {
        const char *place = jdk->places[i].text;
        struct path kept = path_format("%s" KEPT_SUFFIX, place);
        if (path_is_taken(place)) {
            cli_say("%s is not the plug-in of jitdis, and is left as it is.", place);
        } else if (path_is_taken(kept.text)) {
            if (!move(kept.text, place))
                return CLI_TROUBLE;
            cli_say("Put %s back.", place);
            has_changed = true;
        }
    }
    if (!has_changed)
        cli_say("The plug-in of jitdis is not installed for %s.", jdk->java.text);
    return CLI_SUCCESS;
}
