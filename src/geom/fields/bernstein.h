// Where a polynomial changes sign between 0 and 1. In Bernstein form it changes sign no more often than its
// coefficients do, so halving until they change once finds every root, however close two of them are.
#pragma once

enum { BERNSTEIN_MAX_DEGREE = 6 };

// Writes, in order, the places where "above 0" turns true or false, and returns how many: at most `degree`.
// It starts as the first coefficient and ends as the last.
int bernstein_sign_changes(const double *coefficients, int degree, double *places);
