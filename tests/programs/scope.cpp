#include <eaves.h>

#include <stdexcept>

int main()
{
    for (int i = 0; i < 3; i++) {
        try {
            eaves::scope guard("guarded");
            throw std::runtime_error("leaves the scope");
        } catch (const std::exception &) {
            continue;
        }
    }
}
