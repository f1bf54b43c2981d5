/*
 * local.h
 *		Sifts the rows that this server holds.
 */
#ifndef ZIPPER_SIFT_LOCAL_H
#define ZIPPER_SIFT_LOCAL_H

#include "sift/input.h"
#include "sift/match.h"
#include "sift/sift.h"

extern Verdict sift_locally(Input *const *inputs, const SiftRequest *request, bool force_spill);

#endif
