/* NVTX's ranges of each kind. It prints how long "outer" and "span" lasted. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

#include "../clocks.h"

int main(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                        .size = sizeof attributes,
                                        .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                        .message.registered =
                                            nvtxDomainRegisterStringA(domain, "registered")};
    nvtxRangePushA("outer");
    double began = now();
    for (int i = 0; i < 3; i++) {
        nvtxRangePushW(L"wide");
        BURN(0.02);
        nvtxRangePop();
    }
    nvtxRangeId_t span = nvtxRangeStartA("span");
    nvtxRangeEnd(nvtxRangeStartA("span")); /* The first goes on. */
    nvtxDomainRangePushEx(domain, &attributes);
    double middle = now();
    nvtxRangePop();
    BURN(0.05);
    double ended = now();
    nvtxRangeEnd(span);
    nvtxDomainRangePop(domain);
    printf("%f %f %d\n", middle - began, ended - middle, nvtxRangePop() < 0);
    return 0;
}
