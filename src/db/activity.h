/*
 * activity.h
 *		Shows a long command's phase in pg_stat_activity.
 */
#ifndef ZIPPER_ACTIVITY_H
#define ZIPPER_ACTIVITY_H

extern void report_phase(const char *phase);

#endif
