/* Read before mypyc's C, about half of which handles errors. Each such path adds a traceback, so
   calling that cold moves them all out from between the instructions that run. */
struct _object;
void CPy_AddTraceback(const char *, const char *, int, struct _object *) __attribute__((cold));
/* A native integer that equals the error value is checked with this call, in every inner loop. It
   changes nothing, so what is in registers can stay there. */
struct _object *PyErr_Occurred(void) __attribute__((cold, pure));
