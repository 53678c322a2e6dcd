/* The parts of .NET's module. */
#ifndef JD_RUNTIME_DOTNET_DOTNET_H
#define JD_RUNTIME_DOTNET_DOTNET_H

#include "runtime/runtime.h"

extern const struct jd_reference_rules jd_dotnet_references;
extern const struct jd_role_rules jd_dotnet_roles;
extern const struct jd_rerun_rules jd_dotnet_reruns;

#endif
