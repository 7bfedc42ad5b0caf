#include "cuda/configuration.h"

#include "base/pages.h"

int cuda_configure(struct cuda_configuration *configuration, const char *chip,
                   const char *const *metrics, size_t count)
{
    struct cuda_host host = {.chip = chip};
    int error = ask_cuptiProfilerHostInitialize(&host);
    struct cuda_image image = {.object = host.host};
    if (!error)
        error = ask_cuptiProfilerHostConfigAddMetrics(
            &(struct cuda_names){.host = host.host, metrics, count});
    if (!error)
        error = ask_cuptiProfilerHostGetConfigImageSize(&image);
    if (!error)
        error = (image.image = pages_new(image.bytes)) ? ask_cuptiProfilerHostGetConfigImage(&image)
                                                       : -1;
    struct cuda_passes passes = {.bytes = image.bytes, image.image, 0};
    if (!error)
        error = ask_cuptiProfilerHostGetNumOfPasses(&passes);
    *configuration =
        (struct cuda_configuration){host.host, image.image, image.bytes, passes.passes};
    return error;
}

void cuda_configuration_free(struct cuda_configuration *configuration)
{
    if (configuration->host)
        ask_cuptiProfilerHostDeinitialize(&(struct cuda_object){.object = configuration->host});
    if (configuration->image)
        pages_free(configuration->image, configuration->bytes);
    *configuration = (struct cuda_configuration){0};
}

int cuda_chip_of(uint32_t device, const char **chip)
{
    struct cuda_chip request = {.device = device};
    int error = ask_cuptiProfilerInitialize(&(struct cuda_start){0});
    error = error ? error : ask_cuptiDeviceGetChipName(&request);
    *chip = request.name;
    return error;
}
