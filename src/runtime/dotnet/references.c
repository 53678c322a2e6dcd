#include "runtime/references.h"
#include "runtime/dotnet/dotnet.h"

const struct jd_reference_rules jd_dotnet_references = {0};
