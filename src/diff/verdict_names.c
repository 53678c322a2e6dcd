#include "base/util.h"
#include "jitdis/diff.h"

static const struct {
    const char *name, *text;
} reasons[] = {
    [JITDIS_REASON_POINTER] = {"pointer", "the values look like addresses"},
    [JITDIS_REASON_UNNAMED_TARGET] = {"unnamed-target", "nothing names the target"},
    [JITDIS_REASON_UNNAMED_RELOCATION] = {"unnamed-relocation",
                                          "the relocation does not name its target"},
    [JITDIS_REASON_AMBIGUOUS_NAME] = {"ambiguous-name", "other things have the target's name too"},
    [JITDIS_REASON_PROCESS_VALUE] = {"process-value", "each process picks this value anew"},
    [JITDIS_REASON_UNCAPTURED_DATA] = {"uncaptured-data", "the input does not hold the data"},
    [JITDIS_REASON_LINK_STATE] = {"link-state", "the runs had linked a call differently"},
    [JITDIS_REASON_ENCODING] = {"encoding", "the same jump in another encoding"},
    [JITDIS_REASON_ENTRY] = {"entry", "another entry point or handler"},
    [JITDIS_REASON_LITERAL] = {"literal", "other data"},
    [JITDIS_REASON_TARGET] = {"target", "another target"},
    [JITDIS_REASON_NUMBER] = {"number", "another number"},
    [JITDIS_REASON_INSTRUCTION] = {"instruction", "another operation or register"},
    [JITDIS_REASON_ADDED] = {"added", "only in the new code"},
    [JITDIS_REASON_REMOVED] = {"removed", "only in the old code"},
};

const char *jitdis_verdict_name(enum jitdis_verdict verdict)
{
    static const char *const names[] = {"same", "unproven", "different", "added", "removed"};
    return (size_t)verdict < JD_COUNT(names) ? names[verdict] : "";
}

const char *jitdis_reason_name(enum jitdis_reason reason)
{
    return (size_t)reason < JD_COUNT(reasons) && reasons[reason].name ? reasons[reason].name : "";
}

const char *jitdis_reason_text(enum jitdis_reason reason)
{
    return *jitdis_reason_name(reason) ? reasons[reason].text : "";
}
