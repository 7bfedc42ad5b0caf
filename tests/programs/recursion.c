/* recursion [N]: a serial Fibonacci. Without N it reads one. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) unsigned long fibonacci(int n)
{
    if (n < 2)
        return n;
    return fibonacci(n - 1) + fibonacci(n - 2); /* recursion */
}

int main(int count, char **words)
{
    char typed[16] = "";
    if (count < 2 && !fgets(typed, sizeof typed, stdin))
        return 3;
    printf("%lu\n", fibonacci((int)strtol(count < 2 ? typed : words[1], NULL, 10)));
    return 0;
}
