#include "machine/cpu_model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Clouds give many generations one name, so the numbers are part of it. Arm has only numbers. */
void cpu_model_read(char model[CPU_MODEL_SIZE])
{
    static const char *const keys[] = {"cpu family\t", "model\t", "CPU implementer\t",
                                       "CPU part\t"};
    char line[256], *name = text_copy("CPU"), *numbers = NULL;
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) && line[0] != '\n') {
        line[strcspn(line, "\n")] = '\0';
        const char *value = strstr(line, ": ");
        if (value && text_starts_with(line, "model name")) {
            free(name);
            name = text_copy(value + 2);
        }
        for (size_t i = 0; value && i < LENGTH(keys); i++)
            if (text_starts_with(line, keys[i]))
                text_append(&numbers, "%s%s", numbers ? "/" : "", value + 2);
    }
    model[0] = '\0';
    if (numbers)
        snprintf(model, CPU_MODEL_SIZE, "%.100s (%.20s)", name, numbers);
    if (file)
        fclose(file);
    free(name);
    free(numbers);
}
