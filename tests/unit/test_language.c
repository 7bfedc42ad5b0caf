/* What the text of a loop shows, in C, C++ and Fortran. */
#include "unit.h"

#include "language/reading.h"

#define MUTATIONS 300 /* of each example */

static const char *const words[NOTE_KIND_COUNT] = {
    [NOTE_PRIVATE] = "private",
    [NOTE_FIRST_PRIVATE] = "first",
    [NOTE_LAST_PRIVATE] = "last",
    [NOTE_FIRST_AND_LAST] = "both",
    [NOTE_LAST_IF_SET] = "last-if",
    [NOTE_LINEAR] = "linear",
    [NOTE_REDUCTION] = "total",
    [NOTE_CARRIED] = "carried",
    [NOTE_MAY_BE_CARRIED] = "maybe",
    [NOTE_FLOW] = "flow",
    [NOTE_ANTI] = "anti",
    [NOTE_OUTPUT] = "output",
    [NOTE_SHARED] = "shared",
    [NOTE_SHARED_TOTAL] = "updated",
    [NOTE_LARGE] = "large",
    [NOTE_STATE] = "state",
    [NOTE_MACRO] = "macro",
    [NOTE_ITERATOR] = "iterator",
    [NOTE_THREAD_LOCAL] = "thread-local",
    [NOTE_UNDECLARED] = "undeclared",
    [NOTE_UNCOUNTED] = "uncounted",
    [NOTE_LEAVES] = "leaves",
    [NOTE_NO_ROOM] = "no-room",
    [NOTE_DIRECTIVE] = "directive",
    [NOTE_PASSED] = "passed",
    [NOTE_INDIRECT] = "indirect",
    [NOTE_FIXED_BRANCH] = "hoist",
    [NOTE_POWER] = "power",
};

#define C(before, loop, after)                                                                    \
    "double g; void f(int n, double *a, double *b, int *p) {\n" before "\n" loop "\n" after "\n}" \
    "\n"
#define FOR "for (int i = 0; i < n; i++) "
#define FORTRAN(before, loop, after)                                                  \
    "subroutine f(n, a, b)\nreal(8) :: a(n, n), b(n); " before "\ndo i = 1, n\n" loop \
    "\nend do\n" after "\nend\n"

/* The loop is on the third line. */
static const struct example {
    enum dialect dialect;
    const char *text, *notes;
} examples[] = {
    {DIALECT_C, C("double t;", FOR "{ t = a[i]; b[i] = t * t; }", ""), "private t"},
    {DIALECT_C, C("double t;", FOR "{ t = a[i]; b[i] = t; }", "g = t;"), "last t"},
    {DIALECT_C, C("double t;", FOR "t = a[i];", "t = 0; g = t;"), "private t"},
    {DIALECT_C, C("double t; while (n--) { g += t;", FOR "t = a[i];", "}"), "last t"},
    {DIALECT_C, C("", FOR "{ double t = a[i]; g = t; }", ""), "last g"},
    {DIALECT_C, C("", FOR "{ g = a[i]; b[i] = h(); }", ""), "last g, shared g"},
    {DIALECT_C, C("", FOR "{ elsewhere = a[i]; }", ""), "last elsewhere, undeclared elsewhere"},
    {DIALECT_C, C("int j;", FOR "if (a[i] < 0) j = i;", "g = j;"), "last-if j"},
    {DIALECT_C, C("double t;", FOR "{ if (a[i]) t = 1; else t = 2; b[i] = t; }", ""), "private t"},
    {DIALECT_C, C("double t;", FOR "{ if (a[i]) t = 1; b[i] = t; }", ""), "maybe t"},
    {DIALECT_C, C("double t;", FOR "{ if (a[i]) goto x; t = 1; x: b[i] = t; }", ""), "maybe t"},
    {DIALECT_C, C("double t;", FOR "{ b[i] = t; t = a[i]; }", ""), "carried t"},
    {DIALECT_C, C("double s, m;", FOR "{ s -= a[i]; if (m < b[i]) m = b[i]; }", ""),
     "total s +, total m max"},
    {DIALECT_C, C("double s, m;", FOR "{ s = a[i] * s; m = fmin(a[i], m); }", ""),
     "total s *, total m min"},
    {DIALECT_C, C("double m;", FOR "m = m < a[i] ? m : a[i];", ""), "total m min"},
    {DIALECT_C, C("double s;", FOR "s = a[i] - s;", ""), "carried s"},
    {DIALECT_C, C("double s;", FOR "s = 2 * s + a[i];", ""), "carried s"},
    {DIALECT_C, C("double s;", FOR "{ s += a[i]; b[i] = s; }", ""), "carried s"},
    {DIALECT_C, C("int k;", FOR "{ b[k++] = 1; b[k++] = 2; }", ""), "linear k 2"},
    {DIALECT_C, C("int k;", FOR "if (a[i]) b[k++] = 1;", ""), "carried k"},
    {DIALECT_C, C("static int k;", FOR "{ static int c; a[i] = c++; }", ""),
     "linear c 1, shared c"},
    {DIALECT_C, C("", FOR "a[i + 1] = a[i] + 1;", ""), "flow a 1"},
    {DIALECT_C, C("int j;", FOR "{ j = i + 4; a[i] = a[j]; }", ""), "private j, anti a 4 forward"},
    {DIALECT_C, C("", FOR "a[2 * i] = a[2 * i + 1];", ""), ""},
    {DIALECT_C, C("", FOR "a[i] += a[0];", ""), "flow a"},
    {DIALECT_C, C("", "for (int i = 1; i < n; i += 2) a[i] = a[i - 1] + a[0];", ""), ""},
    {DIALECT_C,
     C("", FOR "\nfor (int j = 1; j < n; j++) a[i * n + j] = a[(i - 1) * n + j + 1];", ""),
     "flow a 1"},
    {DIALECT_C, C("", FOR "\nfor (int j = 1; j < n; j++) a[i * n + j] = a[i * n + j - 1];", ""),
     ""},
    {DIALECT_C, C("", FOR "a[p[i]] = b[i];", ""), "indirect a 1"},
    {DIALECT_C, C("double w[2];", FOR "{ w[0] = a[i]; w[1] = 1; b[i] = w[0] * w[1]; }", ""),
     "private w"},
    {DIALECT_C, C("double w[2];", FOR "{ w[1] = a[i]; b[i] = w[0]; w[0] = w[1]; }", ""), "maybe w"},
    {DIALECT_C, C("double w[2];", FOR "{ w[0] = 1; if (a[i]) w[1] = 2; b[i] = w[1]; }", ""),
     "maybe w"},
    {DIALECT_C, C("double w[2];", FOR "if (a[i]) { w[1] = 2; b[i] = w[1]; }", ""), "private w"},
    {DIALECT_C,
     C("double t;", FOR "{ switch (i) { case 1: t = 1; break; default: t = 2; } b[i] = t; }", ""),
     "private t"},
    {DIALECT_C,
     C("double t;", FOR "{ switch (i) { case 1: t = 1; break; case 2: t = 2; } b[i] = t; }", ""),
     "maybe t"},
    {DIALECT_C, C("double s;", FOR "ADD(a[i]);", "\n#define ADD(x) s += x"), "total s +"},
    {DIALECT_C, C("double t;", FOR "t = a[i];", "g = LAST;\n#define LAST (2 * t)"), "last t"},
    {DIALECT_C, C("", FOR "UPDATE(a[i]);", ""), "macro UPDATE"},
    {DIALECT_C, C("double m;", FOR "if (b[i] > 1 && a[i] < m) m = a[i];", ""), "total m min"},
    {DIALECT_C, C("static _Thread_local double t;", FOR "a[i] = t;", ""), "thread-local t"},
    {DIALECT_C, C("", "for (double x = 0; x < n; x++) g += x;", ""), "uncounted"},
    {DIALECT_C, C("", "for (int i = 0; i != n; i += 2) a[i] = 0;", ""), "uncounted"},
    {DIALECT_CPP, C("double t, &u = t;", FOR "{ u = a[i]; b[i] = t; }", ""), "last u, shared u"},
    {DIALECT_CPP, C("double s; auto h = [&](double x) { s += x; };", FOR "h(a[i]);", ""),
     "state s"},
    {DIALECT_CPP, C("", "for (double x : v) g += x;", ""), "iterator, total g +"},
    {DIALECT_C, C("double w[2];", FOR "w[0] = a[i];", "g = w[0];"), "both w"},
    {DIALECT_C, C("", FOR "{ a[0] = b[i]; }", ""), "shared a"},
    {DIALECT_C, C("", FOR "*a += b[i];", ""), "updated a"},
    {DIALECT_C, C("", FOR "\nfor (int i = 0; i < 8; i++) p[i]++;", ""), "updated p"},
    {DIALECT_C, C("", FOR "{ { int k = i; a[k] = 0; }\nfor (int k = 0; k < 8; k++) p[k]++; }", ""),
     "updated p"},
    {DIALECT_C, C("double t, *q = &t;", FOR "{ t = a[i]; b[i] = *q; }", ""), "private t, shared t"},
    {DIALECT_C, C("double t;", FOR "{ h(&t); b[i] = t; }", ""), "private t"},
    {DIALECT_C, C("double t = 0;", FOR "{ h(&t); b[i] = t; }", ""), "passed t"},
    {DIALECT_C, C("", FOR "if (a[i]) return;", ""), "leaves return"},
    {DIALECT_C, C("", FOR "{ switch (p[i]) { case 1: break; } if (a[i]) continue; }", ""), ""},
    {DIALECT_C, C("", FOR "if (a[i]) i++;", ""), "uncounted"},
    {DIALECT_C, C("", "while (n--) a[n] = 0;", ""), "uncounted"},
    {DIALECT_C, C("", "if (n) " FOR "a[i] = 0;", ""), "no-room"},
    {DIALECT_C, C("#pragma omp for", FOR "a[i] = 0;", ""), "directive"},
    {DIALECT_C, C("", FOR "{ if (n > 2) a[i] = pow(b[i], 3.0); /* s = 1; */ }", ""),
     "hoist n, power 3.0 3"},
    {DIALECT_CPP, C("std::vector<double> w(n);", FOR "{ w[0] = a[i]; b[i] = w[0]; }", ""),
     "first w"},
    {DIALECT_CPP, C("double m;", FOR "m = std::max(m, a[i]);", ""), "total m max"},
    {DIALECT_CPP, C("double t; auto h = [&] { return t; };", FOR "{ t = a[i]; b[i] = h(); }", ""),
     "private t, shared t"},
    {DIALECT_FREE_FORM, FORTRAN("", "T = B(I)\ndo j = 1, n\na(j, i) = t + &\n  & 1\nenddo", ""),
     "private t, private j"},
    {DIALECT_FREE_FORM, FORTRAN("save t", "t = b(i); s = max(s, t)", ""), "last t, total s max"},
    {DIALECT_FREE_FORM, FORTRAN("", "if (b(i) .gt. 0) k = k + 1\nb(i) = k", ""), "carried k"},
    {DIALECT_FREE_FORM,
     FORTRAN("", "select case (i)\ncase (1)\nt = 1\ncase default\nt = 2\nend select\nb(i) = t", ""),
     "private t"},
    {DIALECT_FREE_FORM, FORTRAN("real w(9)", "w(:) = a(1:9, i)\nb(i) = sum(w)", ""), "private w"},
    {DIALECT_FREE_FORM, FORTRAN("", "a(:, i) = a(:, i - 1) ** 2.0", ""), "power 2.0 2"},
    {DIALECT_FREE_FORM, FORTRAN("", "call h(b(i), t)\nb(i) = t", ""), "private t"},
    {DIALECT_FREE_FORM, FORTRAN("", "if (b(i) < 0) exit", ""), "leaves exit"},
    {DIALECT_FREE_FORM,
     FORTRAN("real w(9)", "w(1) = 1\ndo j = 2, 9\nw(j) = w(j - 1)\nend do\nb(i) = w(9)", ""),
     "private w, private j"},
    {DIALECT_FREE_FORM, FORTRAN("real w(1000, 1000)", "w(1, 1) = 1\nb(i) = w(1, 1)", ""),
     "private w, large w"},
    {DIALECT_FIXED_FORM,
     "      SUBROUTINE F(N, A)\r\n      DIMENSION A(N, N)\r\n      DO 10 J = 2, N\r\nC     S = "
     "1\r\n"
     "      DO 10 I = 1, N\r\n      T = A(I, J - 1)\r\n     1  + 1\r\n   10 A(I, J) = T\r\n      "
     "END\r\n",
     "private i, private t, flow a 1"},
};

/* NULL if the text is not understood. */
static char *notes_of(const char *bytes, enum dialect dialect)
{
    struct source_text *text = source_text_of(bytes, strlen(bytes), dialect, 72);
    struct routine *routine = routine_parse(text, 1, 3);
    const struct statement *loop = routine ? routine_loop_at(routine, 3) : NULL;
    note_list notes = {0};
    char *found = loop ? text_copy("") : NULL;
    if (loop)
        loop_read(routine, loop, &notes);
    LIST_EACH (note, notes) {
        bool has_amount = note->amount && ((note->kind >= NOTE_FLOW && note->kind <= NOTE_OUTPUT) ||
                                           note->kind >= NOTE_INDIRECT);
        if (!words[note->kind])
            continue;
        text_append(&found, "%s%s%s%s%s%s", *found ? ", " : "", words[note->kind],
                    *note->name ? " " : "", note->name, note->detail ? " " : "",
                    note->detail ? note->detail : "");
        if (has_amount)
            text_append(&found, " %ld%s", note->amount, note->is_forward ? " forward" : "");
    }
    LIST_EACH (note, notes) {
        free(note->name);
        free(note->detail);
    }
    free(notes.items);
    routine_free(routine);
    source_text_free(text);
    return found;
}

TEST(each_example_has_its_notes)
{
    int wrong = 0;
    for (const struct example *each = examples; each < examples + LENGTH(examples); each++) {
        char *found = notes_of(each->text, each->dialect);
        if (!found || strcmp(found, each->notes) != 0) {
            print_error("%sgave \"%s\", not \"%s\"\n", each->text, found ? found : "nothing",
                        each->notes);
            wrong++;
        }
        free(found);
    }
    assert_int_equal(wrong, 0);
}

/* Some must still be read, or this would test only the refusal. */
TEST(damaged_text_is_read_or_refused)
{
    const char marks[] = "(){}[];,=*&:!#\"'\n\t ./%1\\\xff";
    size_t read = 0;
    srandom(1);
    for (const struct example *each = examples; each < examples + LENGTH(examples); each++)
        for (int round = 0; round < MUTATIONS; round++) {
            char *text = text_copy(each->text);
            size_t length = strlen(text);
            for (int i = 0; i <= round % 3; i++)
                text[(size_t)random() % length] = marks[(size_t)random() % sizeof marks];
            char *found = notes_of(text, each->dialect);
            read += found != NULL;
            free(found);
            free(text);
        }
    assert_in_range(read, LENGTH(examples) * MUTATIONS / 5, LENGTH(examples) * MUTATIONS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_example_has_its_notes),
        cmocka_unit_test(damaged_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
