/* A library whose builds differ in one constant. */
#ifndef NUMBER
#define NUMBER 0
#endif

long number(void)
{
    return NUMBER;
}
