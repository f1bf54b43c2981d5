/* A generator of our own, so that a seed means the same under every C library. */
#ifndef RANDOM_H
#define RANDOM_H

#include <stdbool.h>

#include "text.h"

#define ONE_OF(array) ((array)[random_below(LENGTH(array))])

extern void random_seed(long seed);
extern int random_below(int bound);
extern bool chance(int percent);

#endif
