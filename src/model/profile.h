/* The samples of a run, and the code that they may belong to. A failure shows in `arena`. */
#ifndef JD_MODEL_PROFILE_H
#define JD_MODEL_PROFILE_H

#include "jitdis/profile.h"
#include "model/method.h"

#define JD_NO_CODE UINT32_MAX

/* What a sample's `process` is. Given one of the two, perf prints process and thread alike. */
enum jd_id_kind {
    JD_ID_NONE,
    JD_ID_PROCESS,
    JD_ID_THREAD,
    JD_ID_EITHER,
};

/* In a call chain, perf counts an address from the start of the file that holds it. */
enum jd_address_kind {
    JD_ADDRESS_ABSOLUTE,
    JD_ADDRESS_UNLESS_IN_FILE, /* absolute in generated code, and the text names no files */
    JD_ADDRESS_IN_FILE,
    JD_ADDRESS_IN_LOAD, /* from the start of the code with the place's `load_number` */
};

struct jd_sample {
    uint64_t address;
    uint64_t time; /* in nanoseconds; 0: not known */
    uint64_t weight;
    uint32_t process;
    uint32_t place;
    uint8_t id_kind;      /* enum jd_id_kind */
    uint8_t address_kind; /* enum jd_address_kind */
};

/* A symbol and a file, as perf names them. */
struct jd_place {
    const char *symbol, *file; /* "" where perf names none */
    uint64_t load_number;      /* for a file that `perf inject` made; else 0 */
    uint32_t pid;              /* where the file's name tells it; else 0 */
    bool is_generated;         /* the memory has no file behind it */
    uint64_t samples, weight;  /* that no code of the inputs has taken */
};

/* A method that has a sample in its range, at some time and in some process. */
struct jd_code {
    uint64_t key; /* finds it when the method is read again */
    const char *name, *signature, *tier;
    uint64_t address, size, load_number;
    uint32_t pid;
    const struct jd_runtime *runtime; /* never NULL */
    enum jitdis_time_kind kind;
    const char *share;

    uint64_t samples, weight;
    JD_VEC(struct jd_sample_count) counts; /* in no order, and an address may repeat */
};

/* Where a piece of code lay, and for how long. */
struct jd_stay {
    uint64_t address, size;
    uint64_t from, until; /* 0: not known */
    uint64_t home;        /* the same byte's address in the method */
    uint32_t code;
};

struct jd_keyed_index {
    uint64_t key;
    uint32_t index;
};

struct jitdis_profile {
    struct jd_arena arena;
    const char *name; /* of the first file of samples */
    bool has_code, is_finished;

    struct jd_sample *samples; /* on the heap; sorted once there is code, and freed when finished */
    size_t sample_count, sample_capacity;
    uint64_t weight;
    enum jitdis_weight_unit unit;
    JD_VEC(struct jd_place) places;
    JD_VEC(struct jd_keyed_index) injected; /* the places that have a load number, by that */
    bool has_same_clock, has_other_clock;   /* as the runtimes, if perf's header says */

    JD_VEC(struct jd_code) codes;
    JD_VEC(struct jd_stay) stays;
    JD_VEC(uint64_t) pids;          /* of all code, with samples or not */
    uint64_t first_load, last_load; /* likewise; 0: not known */
    size_t method_count;            /* likewise */

    JD_VEC(struct jd_keyed_index) sampled; /* the codes that have samples, by key */
    uint64_t in_code, ambiguous;
    uint64_t of_other_processes; /* samples at the address of some code, but not in its process */
    bool lacks_times, clocks_differ;
};

#endif
