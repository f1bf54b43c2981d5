/*
 * shapes.h
 *		Which rows a change of each shape deletes, updates and inserts.
 */
#ifndef ZIPPER_SHAPES_H
#define ZIPPER_SHAPES_H

#include "merge/changes.h"

extern bool deletes_key(Shape shape);
extern bool removes_current(Shape shape);
extern bool removes_next(Shape shape);
extern bool closes_current(Shape shape);
extern bool postpones_current(Shape shape);
extern bool corrects_current(Shape shape);
extern bool overwrites_current(Shape shape);
extern bool extends_previous(Shape shape);
extern bool advances_next(Shape shape);
extern bool inserts_version(Shape shape);
extern bool inserts_remainder(Shape shape);

extern int numbering_shift(Shape shape);
extern bool renumbers_later_versions(Shape shape);

#endif
