/* The words of a HexCodeFile that its reader and its writer share. */
#ifndef JD_MODEL_HCF_SYNTAX_H
#define JD_MODEL_HCF_SYNTAX_H

#define JD_HCF_START "<<<HexCodeFile"
#define JD_HCF_END "HexCodeFile>>>"
#define JD_HCF_DELIMITER "<||@" /* after a blank */
/* Starts a comment that holds a part of a method for which the format has no section. */
#define JD_HCF_EXTENSION "jitdis."

#endif
