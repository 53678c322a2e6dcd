#include "workspace.h"

#include <sys/mman.h>

#include "on_load.h"

enum {
    MOST_WORKSPACES = 256,
    /* Only reserved: a method touches a few times its own size. */
    SCRATCH_SIZE = 16 << 20,
    OPERAND_COLUMN = 7, /* as in objdump */
};

static struct workspace workspaces[MOST_WORKSPACES];

/* Takes memory from the kernel alone (see memory.c), so a crash handler may do this too. */
static bool equip(struct workspace *workspace, enum jitdis_arch arch, enum jitdis_syntax syntax)
{
    if (!workspace->scratch.fixed) {
        void *memory =
            mmap(NULL, SCRATCH_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return false;
        jd_arena_init_fixed(&workspace->scratch, memory, SCRATCH_SIZE);
    }
    jd_arena_reset(&workspace->scratch);

    struct jd_decoders *decoders = &workspace->decoders[syntax];
    struct jd_decoder *decoder;
    decoders->style = (struct jd_decoder_style){.syntax = syntax, .operand_column = OPERAND_COLUMN};
    return jd_decoders_get(decoders, arch, NULL, &decoder) == JITDIS_OK;
}

struct workspace *workspace_take(enum jitdis_arch arch, enum jitdis_syntax syntax)
{
    for (struct workspace *workspace = workspaces; workspace < workspaces + MOST_WORKSPACES;
         workspace++) {
        if (atomic_exchange(&workspace->is_taken, true))
            continue;
        if (equip(workspace, arch, syntax))
            return workspace;
        workspace_give_back(workspace);
        break;
    }
    return NULL;
}

void workspace_give_back(struct workspace *workspace)
{
    atomic_store(&workspace->is_taken, false);
}

/* An AT&T decoder has LLVM print Intel syntax too, so this sets up both. */
void workspace_set_up(void)
{
    equip(&workspaces[0], HSDIS_ARCH, JITDIS_SYNTAX_ATT);
}
