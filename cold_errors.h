/* Read before mypyc's C, about half of which handles errors. Each such path adds a traceback, so
   calling that cold moves them all out from between the instructions that run. */
struct _object;
void CPy_AddTraceback(const char *, const char *, int, struct _object *) __attribute__((cold));
