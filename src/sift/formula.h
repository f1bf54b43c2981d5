/*
 * formula.h
 *		Evaluates an expression over a batch of deformed tuples.
 */
#ifndef ZIPPER_SIFT_FORMULA_H
#define ZIPPER_SIFT_FORMULA_H

#include "nodes/execnodes.h"

#include "sift/deform.h"

typedef struct Formula Formula;

extern Expr *without_relabeling(Expr *expression);
extern List *attributes_read(Expr *expression);

extern Formula *formula_create(Expr *expression, Deformer *deformer);
extern Vector *formula_result(const Formula *formula);
extern bool formula_is_computed(const Formula *formula);
extern void formula_evaluate(Formula *formula, const Selection *selection, ExprContext *context);
extern void formula_filter(Formula *formula, Selection *selection, ExprContext *context);

#endif
