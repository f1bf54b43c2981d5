#include <stdint.h>

#include "random.h"

static uint64_t state;

void
random_seed(long seed)
{
	state = (uint64_t) seed;
}

/* SplitMix64, whose streams for neighbouring seeds are unrelated. */
int
random_below(int bound)
{
	uint64_t mixed = state += UINT64_C(0x9E3779B97F4A7C15);

	mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
	mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94D049BB133111EB);
	return (int) ((mixed ^ (mixed >> 31)) % (uint64_t) bound);
}

bool
chance(int percent)
{
	return random_below(100) < percent;
}
