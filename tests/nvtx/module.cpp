#include <nvtx3/nvToolsExt.h>

int pop_in_module() { return nvtxDomainRangePop(nvtxDomainCreateW(L"library")); }
