/* An ELF file as an image: what a diff needs in order to prove the code's references. */
#ifndef JD_READ_OBJECT_ELF_IMAGE_H
#define JD_READ_OBJECT_ELF_IMAGE_H

#include "model/image.h"
#include "read/object/elf_file.h"

/* Needs only the file's section headers. The caller finishes the image. */
void jd_elf_fill_image(struct jd_elf_file *file, struct jd_image *image);

/* What to add to an address in `section` to get the image's. */
uint64_t jd_elf_image_shift(const struct jd_elf_file *file, const struct jd_elf_section *section);

/* For jd_elf_fill_image, in this order, once the areas are sorted. */
void jd_elf_add_pointers(struct jd_elf_file *file, struct jd_image *image);
void jd_elf_add_handlers(struct jd_elf_file *file, struct jd_image *image);

/* The image's own copy of `size` read-only bytes, or NULL. */
uint8_t *jd_elf_image_bytes(const struct jd_image *image, uint64_t address, size_t size);

/* Whether the assembler or the compiler made the name up, so that it tells nothing. */
static inline bool jd_elf_is_temporary(const char *name)
{
    return !*name || *name == '$' || (name[0] == '.' && name[1] == 'L');
}

static inline bool jd_elf_is_big_endian(const struct jd_elf_file *file)
{
    return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline size_t jd_elf_word_size(const struct jd_elf_file *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

#endif
