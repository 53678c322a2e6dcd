#include "runtime/roles.h"
#include "runtime/dotnet/dotnet.h"

const struct jd_role_rules jd_dotnet_roles = {0};
